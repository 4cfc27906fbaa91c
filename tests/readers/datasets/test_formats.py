import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write

from evver import EvverError
from evver.evidence import LONGEST_TEXT
from evver.readers.datasets import documents
from evver.readers.datasets.base import DatasetOptions
from evver.readers.datasets.dataset import Dataset
from evver.readers.file import InputFile

A, B, C = 'First "passage', "Second passage, with a café", "Third passage"


def table(*rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def liar(number, claim, *justification):
    return [str(number), f"{number}.json", "false", claim, *["x"] * 11, *justification]


def multifc(name, *label, date="None"):
    rest = ["/ohio/a/", "None", *"abcd", "A title", "5 May 2018", date, "['None']"]
    return "\t".join([name, "A claim", *label, *rest]) + "\n"


def snippets(*texts):
    return "".join(f"{n}\tTitle\t{text}\thttps://a.example/{n}\n" for n, text in enumerate(texts))


def answers(*texts):
    return {"question": "Why?", "answers": [{"answer": t, "source_url": ""} for t in texts]}


GOLD = {"claim": "A claim", "label": "false", "claim_date": "3-4-2020"}
DATASETS = {
    "liar-plus": {
        "test2.tsv": "".join(
            "\t".join(liar(n, '"A claim', t)) + "\n\t\n" for n, t in enumerate([A, B, C])
        )
    },
    "liar-plus csv": {
        "test2.csv": table(
            ["My copy"], *(liar(n, "A claim", t) for n, t in enumerate([A, B, C])), separator=";"
        )
    },
    "liar-plus jsonl": {
        "test2.jsonl": lines(
            *({"json_file_id": t, "title": "Mayor", "justification": t} | GOLD for t in (A, B, C))
        )
    },
    "multifc": {
        "dev.tsv": multifc("pomt-1", "false")
        + multifc("pomt-2", "false")
        + multifc("pomt-3", "false"),
        "snippets/pomt-1": snippets(A, B),
        "snippets/pomt-2": snippets(C),
    },
    "mocheg": {
        "Corpus2.csv": table(
            ["claim_id", "Claim", "Evidence", "cleaned_truthfulness", "Snopes URL", "Headline"],
            *([1, "A claim", t, "false", "https://a.example/x", "Verdict"] for t in (A, B, C)),
        )
    },
    "mocheg-documents": {
        "Corpus3.csv": table(
            ["claim_id", "Origin Document", "Link URL"], *([1, t, "a.example"] for t in (A, B, C))
        ),
        "Corpus2.csv": table(
            ["claim_id", "Claim", "Evidence", "cleaned_truthfulness"], [1, "A claim", "x", "false"]
        ),
    },
    "factify": {
        "val.csv": table(
            ["Id", "claim", "document", "Category"],
            *([t, "A claim", t, "false"] for t in (A, B, C)),
        )
    },
    "factify 2": {
        "val.csv": table(
            ["", "claim", "claim_image", "document", "Category"],
            *([1, "A claim", "https://a.example/1.jpg", t, "false"] for t in (A, B, C)),
            separator="\t",
        )
    },
    "verite": {
        "VERITE_with_evidence.csv": table(
            ["", "caption", "image_path", "captions", "len_text_info", "label"],
            *([0, "A claim", "images/true_0.jpg", t, len(t), "false"] for t in ([A, B], [], [C])),
        )
    },
    "newsclippings": {
        "items.json": json.dumps(
            {"7": {"direct_path": "d/7", "inv_path": "i/7", "caption": "A claim", "label": "false"}}
        ),
        "d/7/direct_annotation.json": json.dumps(
            {"images_with_captions": [{"page_title": A}, {"caption": {"alt": B}}]}
        ),
        "i/7/inverse_annotation.json": json.dumps(
            {"entities": ["x"], "fully_matched_no_text": [{"title": C}]}
        ),
    },
    "averitec": {
        "dev.json": json.dumps([GOLD | {"questions": [answers(A, B), answers(C)]}], indent=4)
    },
    "averitec-store": {
        "dev_store/0.json": lines(
            *({"claim_id": "0", "url": "a.example", "url2text": [t]} for t in (A, B, C))
        ),
        "dev.json": json.dumps([GOLD | {"questions": []}]),
    },
    "averitec-system": {
        "dev_top.json": lines(
            {
                "claim_id": 0,
                "claim": "A claim",
                "top_3": [{"sentence": t, "url": ""} for t in (A, B, C)],
            }
        ),
        "dev.json": json.dumps([GOLD | {"questions": []}]),
    },
    "table": {
        "data.csv": table(
            ["Claim", "VERDICT", "Passage"], *(["A claim", "false", t] for t in (A, B, C))
        )
    },
    "table of rows": {"data.json": json.dumps([GOLD | {"text": t} for t in (A, B, C)], indent=1)},
    "table of strings": {
        "data.jsonl": lines(GOLD | {"evidence": [A, B]}, GOLD | {"evidence": [C]})
    },
    "table of objects": {
        "data.json": json.dumps(
            {"data": [GOLD | {"title": "No evidence", "hits": [{"snippet": t} for t in (A, B, C)]}]}
        )
    },
}


def make(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write(folder, name, content)
    return folder / next(iter(files))


def items(path, **options):
    return [e for e in Dataset(path, DatasetOptions(**options)).entries() if e.evidence]


def texts(path, **options):
    found = (e.evidence.text or e.evidence.title for e in items(path, **options))
    return list(filter(None, found))


def cleaned(path, keep, out):
    dataset = Dataset(path)
    dataset.copy(iter(keep), out)
    return out / path.name if dataset.is_folder else out


@pytest.mark.parametrize("name", DATASETS)
def test_each_format_is_recognised_and_keeps_its_claims(name, tmp_path):
    path = make(tmp_path, DATASETS[name])
    assert Dataset(path).format.name == name.split()[0]
    assert texts(path) == [A, B, C]
    assert {(e.claim.text.strip('"'), e.claim.label) for e in items(path)} == {("A claim", "false")}
    assert len({e.place for e in items(path)}) == 3


@pytest.mark.parametrize("keep", [(1, 0, 1), (0, 1, 1), (1, 1, 0), (0, 0, 1)])
@pytest.mark.parametrize("name", DATASETS)
def test_a_cleaned_copy_reads_back(name, keep, tmp_path):
    path = make(tmp_path / "in", DATASETS[name])
    copy = cleaned(path, keep, tmp_path / "out" / path.name)
    assert Dataset(copy).format.name == name.split()[0]
    assert texts(copy) == [text for text, kept in zip((A, B, C), keep, strict=True) if kept]


@pytest.mark.parametrize("name", DATASETS)
def test_a_copy_that_keeps_everything_is_the_same_bytes(name, tmp_path):
    path = make(tmp_path / "in", DATASETS[name])
    out = tmp_path / "out"
    cleaned(path, [True] * 3, out)
    pairs = [(f, path.parent / f.relative_to(out)) for f in out.rglob("*") if f.is_file()]
    assert all(a.read_bytes() == b.read_bytes() for a, b in pairs or [(out, path)])


def test_a_changed_json_element_keeps_its_style(tmp_path):
    path = make(tmp_path, DATASETS["averitec"])
    expected = json.dumps([GOLD | {"questions": [answers(B), answers()]}], indent=4)
    assert cleaned(path, [0, 1, 0], tmp_path / "out.json").read_text() == expected


def test_liar_plus_keeps_claims_that_lack_or_lose_their_justification(tmp_path):
    rows = [liar(1, "One"), liar(2, "Two", A)]
    path = write(tmp_path, "a.tsv", "".join("\t".join(row) + "\r\n" for row in rows))
    assert [e.evidence.text for e in items(path)] == [None, A]
    copy = cleaned(path, [0, 0], tmp_path / "b.tsv")
    assert copy.read_bytes() == path.read_bytes().replace(A.encode(), b"")


def test_a_broken_row_is_named(tmp_path):
    path = write(tmp_path, "a.tsv", "\t".join(liar(1, "One", A)) + "\nthe rest of a sentence\n")
    with pytest.raises(EvverError, match="line 2: this is not a row of LIAR-PLUS"):
        items(path)


def test_a_tab_inside_a_cell_does_not_shift_the_columns(tmp_path):
    path = write(tmp_path, "a.tsv", table(liar(1, "One\ttwo", A), separator="\t"))
    with pytest.raises(EvverError, match="line 1: a cell seems to hold a tab"):
        items(path)


def test_multifc_joins_labels_dates_and_splits(tmp_path):
    first = multifc("pomt-1", "true", date="2018-05-01")
    files = {
        "all.tsv": first,
        "train.tsv": first,
        "test/test.tsv": multifc("pomt-2", date="mber 23"),
        "test/test-labels.tsv": "pomt-2\tfalse\n",
        "snippets/pomt-1": snippets(A),
        "snippets/pomt-2": snippets(B),
    }
    make(tmp_path, files)
    claims = [e.claim for e in items(tmp_path)]
    assert [(c.split, c.label, c.date) for c in claims] == [
        ("test", "false", "5 May 2018"),
        ("train", "true", "2018-05-01"),
    ]
    assert claims[0].page == "https://www.politifact.com/ohio/a/"


def test_averitec_reads_days_first_and_explains_yes_or_no(tmp_path):
    question = {
        "answers": [
            {"answer": "No", "boolean_explanation": A},
            {"answer": "No answer could be found.", "answer_type": "Unanswerable"},
        ]
    }
    path = write(tmp_path, "a.json", json.dumps([GOLD | {"questions": [question]}]))
    assert [e.evidence.text for e in items(path)] == [A, None]
    assert str(items(path)[0].evidence.claim_date) == "2020-04-03"


def test_verite_takes_pages_from_its_raw_results(tmp_path):
    result = {"title": B, "link": "a.example/i.jpg", "image": {"contextLink": "a.example/page"}}
    files = DATASETS["verite"] | {
        "external_evidence/true_inverse_0.json": json.dumps([result, result]),
        "VERITE_articles.csv": "id,true_caption,snopes_url\n0,A claim,a.example/check\n",
    }
    path = make(tmp_path, files)
    assert [e.evidence.url for e in items(tmp_path)] == [None, "a.example/page", None]
    assert items(path)[0].claim.page == "a.example/check"
    assert ",1,false" in cleaned(path, [1, 0, 1], tmp_path / "b.csv").read_text().splitlines()[1]

    raw = tmp_path / "external_evidence"
    assert {(e.claim.text, e.claim.label) for e in items(raw)} == {("A claim", "true")}
    Dataset(raw).copy(iter([0, 1]), tmp_path / "out")
    assert json.loads((tmp_path / "out/true_inverse_0.json").read_text()) == [result]


def test_a_list_of_captions_may_not_point_outside_its_folder(tmp_path):
    path = write(tmp_path, "a.json", json.dumps({"1": {"inv_path": "../elsewhere"}}))
    with pytest.raises(EvverError, match="outside its folder"):
        items(path)


def test_columns_can_be_mapped_and_a_wrong_one_is_named(tmp_path):
    for path in (
        write(tmp_path, "a.csv", "q,gold,found\nA claim,false,Some text\n"),
        write(
            tmp_path,
            "a.json",
            json.dumps([{"q": "A claim", "gold": "false", "found": ["Some text"]}]),
        ),
    ):
        [entry] = items(path, columns={"claim": "q", "label": "gold", "text": "found"})
        assert (*entry.claim[1:3], entry.evidence.text) == ("A claim", "false", "Some text")
        with pytest.raises(EvverError, match="no column 'verdict'"):
            items(path, columns={"claim": "q", "label": "verdict", "text": "found"})
        with pytest.raises(EvverError, match="no title, text or URL"):
            items(path)


def test_a_huge_page_keeps_its_ends(tmp_path):
    path = write(tmp_path, "a.csv", f"claim,text\nc,start {'word ' * 300_000}end\n")
    [text] = texts(path)
    assert (text[:5], text[-3:], len(text) < LONGEST_TEXT + 10) == ("start", "end", True)


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3)
    ),
    max_leaves=6,
)


@given(st.lists(JSON, max_size=5), st.sampled_from([None, 2]), st.integers(1, 9))
def test_an_array_streams_whatever_the_block_size(tmp_path_factory, values, indent, block):
    text = json.dumps(values, indent=indent) + "\n"
    path = write(tmp_path_factory.getbasetemp(), "array.json", text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(documents, "_BLOCK", block + 3)
        document = documents.Document(InputFile(path, "a"))
        elements = list(document.elements())
    assert [element.value for element in elements] == values
    assert (
        document.opening + ",".join(e.before + e.raw for e in elements) + document.closing == text
    )


@given(st.sampled_from(sorted(DATASETS)), st.data())
def test_a_damaged_file_gives_items_or_a_message(tmp_path_factory, name, data):
    files = dict(DATASETS[name])
    victim = data.draw(st.sampled_from(sorted(files)))
    at = data.draw(st.integers(0, len(files[victim])))
    patch = data.draw(st.sampled_from(['"', "\t", "\n", ",", "[", "{", "}", "null", ""]))
    files[victim] = files[victim][:at] + patch + files[victim][at + data.draw(st.integers(0, 30)) :]
    try:
        found = items(make(tmp_path_factory.mktemp("damaged"), files))
    except EvverError as error:
        assert any(file.rpartition("/")[2] in str(error) for file in files)
    else:
        assert all(entry.place for entry in found)


@pytest.mark.parametrize(
    ("path", "total"),
    [
        ("liar_plus/test2.tsv", 1283),
        ("liar_plus/test2.jsonl", 1283),
        ("liar_plus", 1283 + 1284),
        ("verite", 1879),
        ("averitec/dev.json", 1399),
        ("averitec/hero", 5000),
        ("mocheg", 48),
        ("multifc", 50_823),
        ("newsclippings_format_mr2", 64),
    ],
)
def test_the_real_files_lose_nothing(shared, path, total):
    assert len(items(shared / "data/audits" / path)) == total
