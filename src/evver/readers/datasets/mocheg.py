"""MOCHEG: passages of fact-checks (Corpus2), and the documents that they link to (Corpus3)."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from evver.readers.datasets.base import Claim, Glance
from evver.readers.datasets.table import Table


class Mocheg(Table):
    name, title = "mocheg", "MOCHEG"
    note = "MOCHEG's evidence is text that the fact-checkers highlighted in their own articles."
    # Not the usual aliases: `Headline` and `Description` belong to the fact-check.
    aliases: ClassVar[Mapping[str, str]] = {
        "text": "evidence",
        "id": "evidence_id",
        "claim": "claim truth_claim_evidence",
        "claim_id": "claim_id",
        "label": "cleaned_truthfulness",
        "claim_url": "snopes_url",
        "ruling": "ruling_outline cleaned_ruling_outline",
    }

    @classmethod
    def recognises(cls, glance: Glance) -> bool:
        return {"evidence", "cleanedtruthfulness"} <= glance.names

    def claim(self, values: dict[str, Any]) -> Claim:
        claim = super().claim(values)
        # The files for text generation have "label </s> claim </s> evidence".
        parts = claim.text.split("</s>")
        return claim._replace(text=parts[1].strip()) if len(parts) > 2 else claim


class MochegDocuments(Table):
    name, title = "mocheg-documents", "MOCHEG's linked documents"
    aliases: ClassVar[Mapping[str, str]] = {
        "text": "origin_document",
        "url": "link_url",
        "id": "relevant_document_id",
        "claim_id": "claim_id",
        "claim_url": "snopes_url",
    }

    @classmethod
    def recognises(cls, glance: Glance) -> bool:
        return {"origindocument", "linkurl"} <= glance.names

    def claim(self, values: dict[str, Any]) -> Claim:
        claim = super().claim(values)
        return self._claims.get(claim.id, claim)

    def companions(self) -> list[Path]:
        return list(filter(Path.is_file, [self.file.path.with_name("Corpus2.csv")]))

    @cached_property
    def _claims(self) -> dict[str, Claim]:
        parts = (Mocheg(self.beside(path), self.options) for path in self.companions())
        return {e.claim.id: e.claim for part in parts for e in part.entries() if e.claim.id}
