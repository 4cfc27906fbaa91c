import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import copied, read, write

from evver import Evidence, EvverError

ROWS = [["Café “reopens”, at last", "https://a.example/1"], ["Rain; then sun", ""]]
EXPECTED = [Evidence(title=title, url=url or None) for title, url in ROWS]


def table(header=("title", "url"), rows=ROWS, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([header, *rows])
    return out.getvalue()


VARIANTS = {
    "clean": table().encode(),
    "excel": table(delimiter=";").encode("cp1252"),
    "bom": table().encode("utf-8-sig"),
    "utf-16": table(delimiter="\t").encode("utf-16"),
    "tabs": table(delimiter="\t").encode(),
    "pipes": table(delimiter="|").encode(),
    "old mac": table(lineterminator="\r").encode(),
    "title above": ("Evidence, March\n\n" + table()).encode(),
    "notes above": ("Title,My export\nDate,2024-01-01\n" + table()).encode(),
    "sep line": ("sep=;\n" + table(delimiter=";")).encode(),
    "names": table((" HEADLINE ", "Article URL")).encode(),
    "empty rows": table(rows=[[], ROWS[0], ["", ""], [" "], ROWS[1], []]).encode(),
    "trailing separator": table(rows=[[*row, ""] for row in ROWS]).encode(),
    "gzip": gzip.compress(table().encode()),
}


@pytest.mark.parametrize("name", ["e.csv", "e.txt", "e"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_files_as_people_save_them(tmp_path, variant, name):
    assert read(write(tmp_path, name, VARIANTS[variant])) == EXPECTED


@pytest.mark.parametrize("variant", set(VARIANTS) - {"gzip", "empty rows"})
def test_a_copy_keeps_every_byte(tmp_path, variant):
    path = write(tmp_path, "e.csv", VARIANTS[variant])
    assert copied(path, [True, True]) == VARIANTS[variant]
    assert read(write(tmp_path, "k.csv", copied(path, [False, True]))) == EXPECTED[1:]


def test_an_accent_far_down_a_file(tmp_path):
    content = ("title\n" + "Plain line of text\n" * 20_000 + "Café\n").encode("cp1252")
    assert read(write(tmp_path, "e.csv", content))[-1].title == "Café"


def test_a_named_encoding(tmp_path):
    path = write(tmp_path, "e.csv", "title\nПривет\n".encode("cp1251"))
    assert read(path, encoding="cp1251")[0].title == "Привет"
    with pytest.raises(EvverError, match=r"line 2.*--encoding"):
        read(path, encoding="utf-8")
    with pytest.raises(EvverError, match="unknown encoding"):
        read(path, encoding="klingon")


def test_columns_are_listed_and_can_be_mapped(tmp_path):
    path = write(tmp_path, "e.csv", table(("Kopf", "Ort"), delimiter=";"))
    with pytest.raises(EvverError, match=r"'Kopf', 'Ort'.*--column"):
        read(path)
    with pytest.raises(EvverError, match="no column 'Kpf'"):
        read(path, {"title": "Kpf", "url": "Ort"})
    assert read(path, {"title": "kopf", "url": "Ort"}) == EXPECTED


def test_a_cell_that_says_text_is_no_header(tmp_path):
    with pytest.raises(EvverError, match="'foo', 'kind'"):
        read(write(tmp_path, "e.csv", "foo,kind\nfirst,video\nsecond,text\nthird,video\n"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("title,url\na,b\nc,d,e\n", r"e\.csv, line 3: the row has 3 cells"),
        ('title,url\n"a\nb",c\n"d,e\nf,g\n', r"e\.csv, line 4: a quote"),
        ("title,Title\na,b\n", "two columns"),
        ("title\n" + "a" * 1_000_001, r"line 2: .*limit"),
        ("title\n" + "a" * 16_000_001, r"line 2: .*limit"),
    ],
    ids=range(5),
)
def test_broken_rows(tmp_path, content, message):
    with pytest.raises(EvverError, match=message):
        read(write(tmp_path, "e.csv", content))


def test_stray_quotes_in_a_tsv_swallow_nothing(tmp_path):
    titles = ['"Never closed', "Plain", 'Ends so"', '"Fake" cure sold', '"Last']
    path = write(tmp_path, "e.tsv", "title\tid\n" + "".join(f"{t}\t1\n" for t in titles))
    assert [evidence.title for evidence in read(path)] == titles


def test_one_column_needs_no_quotes(tmp_path):
    assert read(write(tmp_path, "e.csv", "title\nRain, then sun\n"))[0].title == "Rain, then sun"


def test_a_row_with_only_other_cells_is_an_item(tmp_path):
    assert read(write(tmp_path, "e.csv", "title,rank\n,3\n")) == [Evidence()]


def test_lines_of_text(tmp_path):
    lines = ["[VIDEO] Rain, then sun", "Summary", '"Quoted', "https://a.example/x"]
    path = write(tmp_path, "e.txt", "\ufeff" + "\r\n\r\n".join(lines))
    assert [e.text or e.url for e in read(path)] == lines
    assert read(path)[-1].url
    assert copied(path, [False, True, False, False]).decode() == "\ufeffSummary\r\n"


@pytest.mark.parametrize(
    "content",
    [b"%PDF-1.5", bytes(range(256)), gzip.compress(table().encode())[:-12], b"PAR1x", b"PK\3\4"],
)
def test_unreadable_files(tmp_path, content):
    with pytest.raises(EvverError, match=r"e\.csv"):
        read(write(tmp_path, "e.csv", content))


CELL = st.text(st.sampled_from("ab é,;|\"'\n"), max_size=12).map(lambda text: f"x{text}x")


@given(
    st.lists(st.tuples(CELL, CELL, st.booleans()), max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_table_reads_back_and_filters(tmp_path_factory, rows, separator, encoding):
    def saved(rows):
        return table(("title", "text"), [row[:2] for row in rows], delimiter=separator).encode(
            encoding
        )

    path = write(tmp_path_factory.getbasetemp(), "any.csv", saved(rows))
    assert [(e.title, e.text) for e in read(path)] == [row[:2] for row in rows]
    assert copied(path, [row[2] for row in rows]) == saved([row for row in rows if row[2]])


@given(
    st.lists(
        st.sampled_from(
            [b"title", b"url", b"\xff", b"\0", *(bytes([c]) for c in b',;\t"\r\n a{}[]:')]
        )
    )
)
def test_any_bytes_are_read_or_refused(tmp_path_factory, parts):
    for name in ("any.csv", "any"):
        path = write(tmp_path_factory.getbasetemp(), name, b"".join(parts))
        try:
            items = read(path)
        except EvverError as error:
            assert name in str(error)
        else:
            copied(path, [True] * len(items))


def test_a_header_above_an_index_is_the_one_that_a_message_shows(tmp_path):
    with pytest.raises(EvverError, match="Columns found: 'caption', 'verdict'"):
        read(write(tmp_path, "a.csv", ",caption,verdict\n0,A photo,true\n"))
