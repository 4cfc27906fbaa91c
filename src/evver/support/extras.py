"""Says how to install an optional part."""

from collections.abc import Iterator
from contextlib import contextmanager

from evver.errors import EvverError


class MissingExtra(EvverError, ImportError):
    pass


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Around the imports that an extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"this needs {error.name}, which comes with evver[{extra}]. "
            f"In a clone of evver, run: pip install '.[{extra}]'"
        ) from error
