import asyncio
import copy
import datetime as dt
import json
import runpy
import subprocess
import sys

import haystack
import pytest
from langchain_core.documents import Document
from llama_index.core.llms import MockLLM
from llama_index.core.query_engine import RetrieverQueryEngine
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import MetadataMode, NodeWithScore, QueryBundle, TextNode
from support import HOAX, LEAK, NEWS, ROOT

from evver import Policy
from evver.integrations.haystack import EvverFilter
from evver.integrations.langchain import EvverCompressor
from evver.integrations.llama_index import EvverPostprocessor

CHECK = "https://www.snopes.com/fact-check/x/"


def through_langchain(pairs, wait, **settings):
    given = [Document(text, metadata=metadata) for text, metadata in pairs]
    before, compressor = copy.deepcopy(given), EvverCompressor(**settings)
    kept = (
        asyncio.run(compressor.acompress_documents(given, "q"))
        if wait
        else compressor.compress_documents(given, "q")
    )
    assert given == before
    return [(document.page_content, document.metadata) for document in kept]


def through_llama_index(pairs, wait, **settings):
    given = [NodeWithScore(node=TextNode(text=t, metadata=m), score=0.5) for t, m in pairs]
    before, step = copy.deepcopy(given), EvverPostprocessor(**settings)
    kept = asyncio.run(step.apostprocess_nodes(given)) if wait else step.postprocess_nodes(given)
    assert given == before
    assert all(n.score == 0.5 and "evver" not in n.get_content(MetadataMode.LLM) for n in kept)
    return [(node.text, node.metadata) for node in kept]


def through_haystack(pairs, wait, **settings):
    given = [haystack.Document(content=text, meta=metadata) for text, metadata in pairs]
    before, step = copy.deepcopy(given), EvverFilter(**settings)
    outputs = asyncio.run(step.run_async(given)) if wait else step.run(given)
    assert given == before
    assert {d.id for side in outputs.values() for d in side} == {d.id for d in given}
    return [(document.content, document.meta) for document in outputs["kept"]]


@pytest.fixture(params=[through_langchain, through_llama_index, through_haystack])
def through(request):
    return request.param


@pytest.mark.parametrize("wait", [False, True])
def test_order_and_objects_are_kept_and_the_assessment_is_plain(through, wait):
    kept = through([(NEWS, {"page": 1}), (HOAX, {}), (LEAK, {})], wait, policy="unreliable-only")
    assert [(text, meta["evver"]["label"]) for text, meta in kept] == [
        (NEWS, "credible"),
        (LEAK, "fact_checked"),
    ]
    assert json.loads(json.dumps(kept[0][1])) == kept[0][1] | {"page": 1}
    assert through([], wait) == []


def test_the_names_that_loaders_use_are_found(through):
    addresses = [{name: CHECK} for name in ("source", "url", "URL", "link", "sourceURL", "loc")]
    dates = [{"publish_date": dt.datetime(2021, 5, 1)}, {"published_date": "2021-05-01T00:00:00Z"}]
    dates += [
        {"date": "May 1, 2021"},
        {"page_age": "2021-05-01"},
        {"Published": dt.date(2021, 5, 1)},
    ]
    pairs = [(NEWS, metadata) for metadata in (*addresses, *dates, {"Title": LEAK})]
    page = f'<!doctype html><html><head><link rel="canonical" href="{CHECK}"></head><p>{NEWS}</p>'
    on_disk = {"source": "notes/a.txt", "last_modified_date": "2024-01-01", "title": {"x": 1}}
    kept = through([*pairs, (page, {}), (NEWS, on_disk)], False, claim_date=dt.date(2020, 1, 1))
    assert [meta["source"] for _, meta in kept] == ["notes/a.txt"]


def test_a_policy_of_ones_own_and_a_huge_page(through):
    assert through([(NEWS * 20_000, {})], False, policy=Policy(keep_only=["fact_checked"])) == []


def test_llama_index_runs_it_in_an_engine_and_saves_it():
    class Web(BaseRetriever):
        def _retrieve(self, query_bundle):
            return [NodeWithScore(node=TextNode(text=text)) for text in (LEAK, NEWS)]

    step = EvverPostprocessor.from_json(EvverPostprocessor(policy=Policy.load("paper")).to_json())
    engine = RetrieverQueryEngine.from_args(Web(), llm=MockLLM(), node_postprocessors=[step])
    assert [node.text for node in engine.retrieve(QueryBundle("q"))] == [NEWS]


def test_a_haystack_pipeline_survives_saving(tmp_path):
    policy = Policy(name="mine", reject_above={"credible": 0.4}, reject_flags=("after_claim",))
    pipeline = haystack.Pipeline()
    pipeline.add_component("evver", EvverFilter(policy, dt.date(2020, 1, 1), ratings=[]))
    loaded = haystack.Pipeline.loads(
        pipeline.dumps(), allowed_modules=["evver.integrations.haystack"]
    )
    late = haystack.Document(content=LEAK, meta={"date": "2021-01-01"})
    outputs = loaded.run(
        {"documents": [haystack.Document(content=t) for t in (NEWS, HOAX)] + [late]}
    )
    assert [[d.content for d in side] for side in outputs["evver"].values()] == [
        [HOAX],
        [NEWS, LEAK],
    ]


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.py")), ids=lambda p: p.stem)
def test_the_examples_run(path, capsys):
    runpy.run_path(str(path))
    out = capsys.readouterr().out
    assert out
    assert ("Fact check" in out) == ("benchmark" not in path.stem)
    assert "BOMBSHELL" not in out


@pytest.mark.parametrize(
    ("code", "missing", "extra"),
    [
        ("import evver.integrations.langchain", "langchain_core", "langchain"),
        ("import evver.integrations.llama_index", "llama_index", "llama-index"),
        ("import evver.integrations.haystack", "haystack", "haystack"),
        ("import evver.integrations.pandas", "pandas", "pandas"),
        ("import evver.integrations.datasets", "datasets", "datasets"),
        ("main(['serve'])", "fastapi", "server"),
        ("main(['mcp'])", "mcp", "mcp"),
    ],
)
def test_a_missing_extra_gives_the_install_command(code, missing, extra):
    script = f"import sys; sys.modules[{missing!r}] = None\nfrom evver.cli.main import main\n{code}"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=False
    )
    assert f"pip install '.[{extra}]'" in done.stderr
