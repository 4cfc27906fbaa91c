import pytest
from hypothesis import given
from hypothesis import strategies as st

from evver.markup import plain_text


@pytest.mark.parametrize(
    ("raw", "plain"),
    [
        ("a <b>bold</b>er <STRONG>word</STRONG>", "a bolder word"),
        ("one<br>two<br />three</p><p>four", "one two three four"),
        ('<a href="https://a.example/?x=1">link</a>', "link"),
        ("it&#39;s &quot;so&quot;&nbsp;&amp;amp; on", 'it\'s "so" & on'),
        ("&lt;em&gt;escaped&lt;/em&gt;", "escaped"),
        ("if a <b and c> d, R&D &copy=1", "if a <b and c> d, R&D &copy=1"),
        ("\x1b[1;31mred\x1b[0m", "red"),
        ("<name withheld> spoke", "<name withheld> spoke"),
    ],
)
def test_markup(raw, plain):
    assert plain_text(raw) == plain


@given(st.text(st.characters() | st.sampled_from("<>&#;/b \ud800")))
def test_any_text_gives_one_encodable_line(text):
    plain = plain_text(text)
    assert plain.encode().decode() == plain
    assert len(plain.splitlines()) <= 1
