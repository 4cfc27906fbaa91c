"""Titles and dates from URLs."""

import re

from evver.flags.dates import date_in_path
from evver.sources.unwrap import unwrap

_ENDING = re.compile(r"\.(?:s?html?|php|aspx?|cms|ece)$")
# An id, or the paper's one banned word.
_NOISE = re.compile(r"(?=.*\d)[a-z\d]{7,}|\d{5,}|politifact")


def title_from_url(url: str) -> str:
    """The words of the last part of the path that has at least three."""
    origin = unwrap(url)
    for part in reversed(origin.address.path.split("/") if origin else []):
        part = re.sub(r"-\d{4}-\d\d-\d\d$", "", _ENDING.sub("", part))
        words = [word for word in re.split(r"[-_+ ]", part) if word and not _NOISE.fullmatch(word)]
        if sum(map(str.isalpha, words)) >= 3:
            return " ".join(words).capitalize()
    return ""


def date_from_url(url: str) -> str:
    origin = unwrap(url)
    when = origin and date_in_path(origin.address.path)
    return when.written if when else ""
