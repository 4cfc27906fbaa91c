"""A live assistant on LlamaIndex. It wants fact-checks, so only unreliable pages go."""

from llama_index.core.schema import NodeWithScore, TextNode

from evver.integrations.llama_index import EvverPostprocessor

found = [
    TextNode(text="Fact check: No, this photo does not show a shark on a motorway"),
    TextNode(text="BOMBSHELL: Globalist elites ENGINEERED the storm, and the media is SILENT!"),
]

# With an index: index.as_query_engine(node_postprocessors=[postprocessor])
postprocessor = EvverPostprocessor(policy="unreliable-only")

for kept in postprocessor.postprocess_nodes([NodeWithScore(node=node) for node in found]):
    print(kept.metadata["evver"]["label"], kept.text)
