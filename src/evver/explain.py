"""Which words made the text model say what it said: each is left out in turn."""

import math
import re
from typing import TYPE_CHECKING, TypedDict

from evver.assessment import Assessment
from evver.evidence import Evidence
from evver.labels import LABELS
from evver.markup import plain_text

if TYPE_CHECKING:
    from evver.model.base import Model

SHOWN = 5
MOST_WORDS = 80
LEAST_WEIGHT = 0.05
_HEAD, _TAIL = 600, 400
_WORD = re.compile(r"\w+(?:['’]\w+)*|[!?]+")
# Without one of these a text is only ungrammatical, which explains nothing.
_GLUE = re.compile("an?|the|of|to|in|on|at|by|for|from|with|and|or|as|is|are|was|were|be|its?")


class Word(TypedDict):
    word: str
    weight: float
    """By how much the log-odds of the text's label fall without it."""


def weighty_words(model: "Model", item: Evidence, assessment: Assessment) -> list[Word]:
    if not (probabilities := assessment.text_probabilities):
        return []
    label = LABELS.index(max(probabilities, key=probabilities.__getitem__))
    title, text = plain_text(item.title)[:_HEAD], plain_text(item.text)
    # Only the ends of a long text are read. Cut here, so that a gap lets no new words in.
    if len(text) > _HEAD + _TAIL:
        text = f"{text[:_HEAD].rpartition(' ')[0]} {text[-_TAIL:].partition(' ')[2]}"
    found = {word.casefold(): word for word in reversed(_WORD.findall(f"{title} {text}"))}
    in_title = set(_WORD.findall(title.casefold()))
    words = [word for word in found if not _GLUE.fullmatch(word)]
    words = sorted(words, key=lambda word: (word not in in_title, -len(word)))[:MOST_WORDS]

    def without(word: str, whole: str) -> str:
        return _WORD.sub(lambda match: "" if match[0].casefold() == word else match[0], whole)

    pairs = [(title, text), *((without(word, title), without(word, text)) for word in words)]
    shares = model.predict(pairs)[:, label].clip(1e-9, 1 - 1e-9).tolist()
    whole, *rest = (math.log(p / (1 - p)) for p in shares)
    falls = sorted(zip((whole - odds for odds in rest), words, strict=True), reverse=True)[:SHOWN]
    return [Word(word=found[w], weight=round(fall, 2)) for fall, w in falls if fall >= LEAST_WEIGHT]
