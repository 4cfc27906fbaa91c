"""The one error that evver raises for input it can't use."""


class EvverError(ValueError):
    """Bad input, a bad option or an unusable model. The message names the cause."""
