"""Tells whether text is in a language that the model can't read."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import Any

SAMPLE_CHARACTERS = 400
KNOWN_SHARE = 0.65
# How far, in log-likelihood, another language must lead English. Names in a short English title
# easily give one a small lead.
MARGIN = 12
_WORD = re.compile(r"[^\W\d_]+")
_LATIN = re.compile(r"[a-zß-ɏḀ-ỿ]")
_ENGLISH = frozenset(
    re.findall(
        r"\w+",
        "the and with from that this are has have his her why how what says after over about",
    )
)


def not_english(title: str, text: str, knows: Callable[[str], bool]) -> bool:
    """`knows` says whether a word is in the model's vocabulary."""
    sample = f"{title[:150]} {text[:SAMPLE_CHARACTERS]}".lower()
    words = _WORD.findall(sample)
    if not sample.isascii():
        letters = "".join(words)
        if len(_LATIN.findall(letters)) < 0.6 * len(letters):
            return True
        # What is left in another script is quoted, and the vocabulary has no accents.
        latin = " ".join(word for word in words if _LATIN.match(word))
        words = unicodedata.normalize("NFKD", latin).encode("ascii", "ignore").decode().split()
    # Loading the identifier takes longer than loading the model, so plain cases never reach it.
    long_words = [word for word in words if len(word) > 3]
    known = sum(map(knows, long_words)) + sum(word in _ENGLISH for word in words)
    if len(words) < 3 or known >= KNOWN_SHARE * len(long_words) > 0:
        return False
    scores = dict(_identifier().rank(sample))
    return bool(max(scores.values()) - scores["en"] > MARGIN)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
