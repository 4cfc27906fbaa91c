"""A LlamaIndex node postprocessor."""

import datetime as dt
from pathlib import Path
from typing import Any

from evver import Assessment, Policy, Verifier
from evver.integrations._documents import KEY, assess
from evver.support.extras import needs

with needs("llama-index"):
    from llama_index.core.postprocessor.types import BaseNodePostprocessor
    from llama_index.core.schema import MetadataMode, NodeWithScore, QueryBundle
    from pydantic import PrivateAttr

__all__ = ["EvverPostprocessor"]


class EvverPostprocessor(BaseNodePostprocessor):
    """Gives copies of the nodes that the policy keeps, assessed in `metadata["evver"]`."""

    policy: str | Path | Policy = "balanced"
    claim_date: str | dt.datetime | dt.date | None = None
    model: str | Path | None = None
    ratings: str | Path | list[str | Path] | None = None
    sources: bool = True
    _verifier: Verifier = PrivateAttr()

    def model_post_init(self, context: Any) -> None:
        self._verifier = Verifier(self.model, self.ratings, self.sources, self.policy)

    @classmethod
    def class_name(cls) -> str:
        return "EvverPostprocessor"

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        parts = ((n.node.get_content(MetadataMode.NONE), n.metadata, n.node_id) for n in nodes)
        results = assess(self._verifier, parts, self.claim_date)
        return [
            _assessed(n, result) for n, result in zip(nodes, results, strict=True) if result.keep
        ]


def _assessed(scored: NodeWithScore, result: Assessment) -> NodeWithScore:
    node = scored.node
    update: dict[str, Any] = {"metadata": {**node.metadata, KEY: result.to_dict()}}
    # Metadata goes into prompts and embeddings unless it is excluded.
    for excluded in ("excluded_llm_metadata_keys", "excluded_embed_metadata_keys"):
        update[excluded] = list(dict.fromkeys([*getattr(node, excluded), KEY]))
    return NodeWithScore(node=node.model_copy(update=update), score=scored.score)
