"""Splits text into token ids, several times faster than the tokenizer where the text is plain."""

import re
from collections.abc import Sequence

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

_WORD = re.compile(r"[a-z0-9]+|[^ ]")


class Tokens:
    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        # A "[SEP]" in someone's text is text.
        tokenizer.encode_special_tokens = True
        self._tokenizer = tokenizer
        self.vocabulary: dict[str, int] = tokenizer.get_vocab()
        # On ASCII, an uncased BERT only lowers the case and splits at spaces and punctuation. The
        # library spends most of its time tracking offsets, which nothing here needs.
        self._uncased_bert = (
            isinstance(tokenizer.model, models.WordPiece)
            and isinstance(tokenizer.pre_tokenizer, pre_tokenizers.BertPreTokenizer)
            and isinstance(tokenizer.normalizer, normalizers.BertNormalizer)
            and tokenizer.normalizer.lowercase
            and all(token.special for token in tokenizer.get_added_tokens_decoder().values())
        )

    def of(self, texts: Sequence[str]) -> list[list[int]]:
        if self._uncased_bert:
            return list(map(self._of_one, texts))
        encoded = self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        return [one.ids for one in encoded]

    def _of_one(self, text: str) -> list[int]:
        if text.isascii() and text.isprintable():
            return self._of_plain(text)
        if " " not in text:
            ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
            return ids
        return [number for word in text.split(" ") for number in self._of_one(word)]

    def _of_plain(self, text: str) -> list[int]:
        ids, find = [], self.vocabulary.get
        for word in _WORD.findall(text.lower()):
            if (number := find(word)) is not None:
                ids.append(number)
            else:
                ids += [piece.id for piece in self._tokenizer.model.tokenize(word)]
        return ids
