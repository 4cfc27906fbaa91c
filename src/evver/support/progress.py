"""Shows how far a long job is: a bar on a terminal, and a line now and then in a log."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

SECONDS_BETWEEN_LINES = 30

log = logging.getLogger(__name__)


@contextmanager
def counter(
    what: str, total: int | None = None, done: int = 0
) -> Iterator[Callable[[int], object]]:
    """Gives a function that counts more items as done."""
    if sys.stderr.isatty():
        from tqdm import tqdm

        with tqdm(desc=what, total=total, initial=done, unit=" items", delay=1, leave=False) as bar:
            yield bar.update
        return
    said = time.monotonic()

    def advance(count: int) -> None:
        nonlocal done, said
        done += count
        if time.monotonic() - said > SECONDS_BETWEEN_LINES:
            said = time.monotonic()
            log.info("%s: %s%s", what, f"{done:,}", f" of {total:,}" if total else "")

    yield advance
