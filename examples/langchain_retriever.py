"""A live assistant on LangChain. It wants fact-checks, so only unreliable pages go."""

from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda

from evver.integrations.langchain import EvverCompressor


def search(query: str) -> list[Document]:
    """Stands in for a web retriever."""
    return [
        Document("Fact check: No, this photo does not show a shark on a motorway"),
        Document("BOMBSHELL: Globalist elites ENGINEERED the storm, and the media is SILENT!"),
    ]


compressor = EvverCompressor(policy="unreliable-only")
retriever = RunnableLambda(lambda query: compressor.compress_documents(search(query), query))

for document in retriever.invoke("Did a shark swim on a motorway?"):
    print(document.metadata["evver"]["label"], document.page_content)
