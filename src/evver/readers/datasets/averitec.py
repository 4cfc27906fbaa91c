"""AVeriTeC: its gold questions and answers, its knowledge store, and what systems retrieve."""

import logging
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from evver.errors import EvverError
from evver.readers.datasets.base import Claim, Glance, item, split_of, text_of
from evver.readers.datasets.documents import Document, Found, JsonPart, an_object, slots
from evver.readers.file import InputFile
from evver.readers.search import Slot

_RETRIEVED = re.compile(r"top_\d+|bm25_qau|evidence")

log = logging.getLogger(__name__)


def _claim(row: dict[str, Any], number: int) -> Claim:
    # `justification` is left out: the dataset's annotators wrote it, not the fact-checker.
    text, label, date, page = (
        text_of(row.get(key)) for key in ("claim", "label", "claim_date", "fact_checking_article")
    )
    return Claim(text_of(row.get("claim_id", number)), text, label, date or None, page)


class Averitec(JsonPart):
    name, title, date_order = "averitec", "AVeriTeC", "dmy"
    note = (
        "An item is one answer; for a yes or no, its explanation. Many answers are a few words "
        "long, so their sources say more than their text."
    )

    @classmethod
    def recognises(cls, glance: Glance) -> bool:
        return isinstance(glance.value, dict) and {"claim", "questions"} <= glance.value.keys()

    def find(self, value: Any, number: int, file: InputFile) -> Iterator[Found]:
        claim = _claim(an_object(value, "claim"), number)
        yield Found(claim)
        for question in slots(value, "questions"):
            for slot in slots(an_object(question.item), "answers", f"{question.path}."):
                answer = an_object(slot.item)
                text = answer.get("boolean_explanation") or answer.get("answer")
                if answer.get("answer_type") == "Unanswerable":
                    text = None  # a stock phrase stands in for the answer
                url = answer.get("source_url") or answer.get("cached_source_url")
                yield Found(claim, slot, item(text=text, url=url))


class _ApartFromClaims(JsonPart):
    """Evidence whose claims' labels, dates and fact-checks are in the gold file."""

    date_order = "dmy"

    def companions(self) -> list[Path]:
        return [self._gold_file] if self._gold_file else []

    @cached_property
    def _gold_file(self) -> Path | None:
        if self.options.claims:
            return self.options.claims.absolute()
        near = [
            folder / f"{split_of(self.file.path)}.json" for folder in self.file.path.parents[:3]
        ]
        found = next((path for path in near if path != self.file.path and path.is_file()), None)
        if not found:
            _say_how_to_add_claims()
        return found

    @cached_property
    def _gold(self) -> dict[str, Claim]:
        path = self._gold_file
        return _gold_claims(path, path.stat().st_mtime_ns) if path else {}


@lru_cache(maxsize=1)
def _say_how_to_add_claims() -> None:
    log.warning("To add the claims' labels and dates, name AVeriTeC's gold file with --claims")


@lru_cache(maxsize=2)
def _gold_claims(path: Path, changed: int) -> dict[str, Claim]:
    """Cached, since the store has a file for each claim."""
    claims = []
    for number, element in enumerate(Document(InputFile(path, str(path))).elements()):
        if not isinstance(element.value, dict) or "claim" not in element.value:
            raise EvverError(f"{path} does not hold AVeriTeC's claims; name them with --claims")
        claims.append(_claim(element.value, number))
    return {claim.id: claim for claim in claims}


class AveritecStore(_ApartFromClaims):
    name, title = "averitec-store", "AVeriTeC's knowledge store"

    @classmethod
    def recognises(cls, glance: Glance) -> bool:
        return "url2text" in glance.names

    def find(self, value: Any, number: int, file: InputFile) -> Iterator[Found]:
        row = an_object(value, "url")
        name = text_of(row.get("claim_id", file.path.name.partition(".")[0]))
        evidence = item(text=row.get("url2text"), url=row["url"])
        yield Found(self._gold.get(name, Claim(name)), Slot("", row, None, 0), evidence)


class AveritecSystem(_ApartFromClaims):
    name, title = "averitec-system", "a system's evidence for AVeriTeC"

    @classmethod
    def recognises(cls, glance: Glance) -> bool:
        row = glance.value
        if not isinstance(row, dict) or not {"claim", "claim_id"} <= row.keys():
            return False
        answers = row.get("evidence")
        first = answers[0] if isinstance(answers, list) and answers else None
        return (
            "pred_label" in row
            or (isinstance(first, dict) and "answer" in first)
            or any(_RETRIEVED.fullmatch(key) for key in row.keys() - {"evidence"})
        )

    def find(self, value: Any, number: int, file: InputFile) -> Iterator[Found]:
        claim = _claim(an_object(value, "claim"), number)
        gold = self._gold.get(claim.id)
        if gold and gold.text == claim.text:
            claim = gold
        elif self.options.claims:
            raise EvverError(f"claim {claim.id} is not that claim of {self.options.claims}")
        yield Found(claim)
        for key in filter(_RETRIEVED.fullmatch, value):
            for slot in slots(value, key):
                found = slot.item
                if isinstance(found, list) and len(found) == 3:
                    found = {"answer": found[1], "url": found[2]}
                found = an_object(found)
                text = found.get("sentence") or found.get("answer") or found.get("scraped_text")
                yield Found(claim, slot, item(text=text, url=found.get("url")))
