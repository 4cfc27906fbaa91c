"""From a labelled corpus to a model folder, and the figures of one. Only here: torch."""
