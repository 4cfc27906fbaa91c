"""What the model reads of an item. Training and inference share this, so they can't drift."""

import re
from collections.abc import Sequence

from tokenizers import Tokenizer

from evver.errors import EvverError
from evver.model.tokens import Tokens

Pair = tuple[str, str]
"""A title and a text. Either may be empty."""

# An upper estimate, so that only the part of a long page that is read gets tokenised.
CHARS_PER_TOKEN = 7
HEAD_SHARE = 0.6

_ADDRESS = re.compile(r"(?:https?://|www\.|pic\.twitter\.com/)\S+", re.IGNORECASE)
# Years differ by class in the corpus, and the date that opens a snippet says nothing else.
_OPENING_DATE = re.compile(
    r"(?:[a-z]{3,9}\.? \d{1,2}, \d{4}|\d{1,2} [a-z]{3,9} \d{4}|\d{1,2} [a-z]{3,7} ago)"
    r" (?:\.\.\.|-|·) ",
    re.IGNORECASE,
)
_SITE_AFTER = re.compile(r"(?: [|•·»]| ::| --?) ((?:(?![|•·»:-]+ )\S+ ){0,4}\S+)$")
_SITE_BEFORE = re.compile(r"((?:[^\s|]+ ){1,3})\| (?=\S+ \S+ \S+ \S)")
_VERDICT = re.compile(
    r"\b(?:fact[- ]?check\w*|false|true|truth|fiction|hoax|fake|debunked)\b(?!\.\w)", re.IGNORECASE
)
_LONGEST_TITLE = 300
_TYPOGRAPHY = str.maketrans(
    {"‘": "'", "’": "'", "“": '"', "”": '"', "–": "-", "—": "-", "…": "...", "\xa0": " "}
)


def normalise(text: str) -> str:
    """Remove what tells how a text was collected: typography, addresses, an opening date."""
    if not text.isascii():
        text = text.translate(_TYPOGRAPHY)
    if date := _OPENING_DATE.match(text):
        text = text[date.end() :]
    return _ADDRESS.sub(" ", text).strip()


def without_site_names(title: str) -> str:
    """Take off the likes of " - CNN", so that a name can't sway the label. A verdict stays."""
    if len(title) > _LONGEST_TITLE:
        return title
    while (name := _SITE_AFTER.search(title)) and not _VERDICT.search(name[1]):
        if title.count(" ", 0, name.start()) < min(2, name[1].count(" ")):
            break  # more would go than stay
        title = title[: name.start()]
    name = _SITE_BEFORE.match(title)
    return title[name.end() :] if name and not _VERDICT.search(name[1]) else title


class InputEncoder:
    """Turns pairs into `[CLS] title [SEP] head [SEP] tail [SEP]`."""

    def __init__(self, tokenizer: Tokenizer, strip_site_names: bool = False) -> None:
        self._tokens = Tokens(tokenizer)
        self._strip = strip_site_names
        start, end = tokenizer.token_to_id("[CLS]"), tokenizer.token_to_id("[SEP]")
        if start is None or end is None:
            raise EvverError("the tokenizer lacks [CLS] or [SEP]")
        self._start, self._end = start, end

    def knows(self, word: str) -> bool:
        return word in self._tokens.vocabulary

    def encode(self, pairs: Sequence[Pair], max_tokens: int) -> list[list[int]]:
        """Token ids for each pair. A long text keeps its head and its tail, where verdicts are."""
        pieces = [piece for pair in pairs for piece in _pieces(*pair, max_tokens, self._strip)]
        ids = self._tokens.of(pieces)
        return [
            self._join(ids[i], ids[i + 1] + ids[i + 2], max_tokens) for i in range(0, len(ids), 3)
        ]

    def _join(self, title: list[int], body: list[int], max_tokens: int) -> list[int]:
        ids = [self._start]
        if title:
            ids += [*title[: max_tokens // 4], self._end]
        room = max_tokens - len(ids) - 1
        if len(body) > room:
            head = int(room * HEAD_SHARE)
            body = [*body[:head], self._end, *body[head + 1 - room :]]
        return [*ids, *body, self._end] if body or not title else ids


def _pieces(title: str, text: str, max_tokens: int, strip: bool) -> tuple[str, str, str]:
    """The title, and the text's two ends. A lone string reads the same in either field."""
    if not text or text == title:
        title, text = "", title
    reach = max_tokens * CHARS_PER_TOKEN
    title = normalise(title[:reach])
    if strip and title:
        title = without_site_names(title)
    if len(text) <= reach:
        text = normalise(text)
        return title, without_site_names(text) if strip and not title else text, ""
    head = int(reach * HEAD_SHARE)
    return title, normalise(text[:head]), normalise(text[head - reach :])
