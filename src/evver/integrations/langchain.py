"""A LangChain document compressor."""

import datetime as dt
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evver import Policy, Verifier
from evver.integrations._documents import KEY, assess
from evver.support.extras import needs

with needs("langchain"):
    from langchain_core.callbacks import Callbacks
    from langchain_core.documents import BaseDocumentCompressor, Document
    from pydantic import ConfigDict, InstanceOf, PrivateAttr

__all__ = ["EvverCompressor"]


class EvverCompressor(BaseDocumentCompressor):
    """Gives copies of the documents that the policy keeps, assessed in `metadata["evver"]`."""

    model_config = ConfigDict(extra="forbid")

    policy: str | Path | InstanceOf[Policy] = "balanced"
    claim_date: str | dt.datetime | dt.date | None = None
    model: str | Path | None = None
    ratings: str | Path | list[str | Path] | None = None
    sources: bool = True
    _verifier: Verifier = PrivateAttr()

    def model_post_init(self, context: Any) -> None:
        self._verifier = Verifier(self.model, self.ratings, self.sources, self.policy)

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks | None = None
    ) -> Sequence[Document]:
        parts = ((document.page_content, document.metadata, document.id) for document in documents)
        return [
            document.model_copy(update={"metadata": {**document.metadata, KEY: result.to_dict()}})
            for document, result in zip(
                documents, assess(self._verifier, parts, self.claim_date), strict=True
            )
            if result.keep
        ]
