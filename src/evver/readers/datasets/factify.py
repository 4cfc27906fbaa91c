"""FACTIFY 1 and 2: a claim and one document a row."""

from collections.abc import Mapping
from typing import ClassVar

from evver.readers.datasets.base import Glance
from evver.readers.datasets.table import Table


class Factify(Table):
    name, title = "factify", "FACTIFY"
    aliases: ClassVar[Mapping[str, str]] = {
        "text": "document",
        "claim": "claim",
        "claim_id": "id",
        "label": "category",
    }

    @classmethod
    def recognises(cls, glance: Glance) -> bool:
        # The test files have no Category.
        marks = {"category", "documentimage"}
        return {"claim", "document"} <= glance.names and not marks.isdisjoint(glance.names)
