import dataclasses
import itertools
import json
import types

import pytest
from support import HOAX, LEAK, NEWS

from evver import Evidence, EvverError, Verifier
from evver.evidence import MAX_CHARACTERS


@pytest.mark.parametrize(
    ("text", "label", "keep"),
    [(LEAK, "fact_checked", False), (NEWS, "credible", True), (HOAX, "unreliable", False)],
)
def test_labels(verifier, text, label, keep):
    assessment = verifier.check(text)
    assert (assessment.label, assessment.keep) == (label, keep)
    assert sum(assessment.probabilities.values()) == pytest.approx(1, abs=1e-3)
    assert assessment.reasons


def test_every_kind_of_item_gives_the_same_result(verifier):
    items = [
        LEAK,
        Evidence(title=LEAK),
        Evidence(text=LEAK),
        {"Headline": LEAK, "score": 3},
        {"snippet": LEAK, "title": float("nan")},
        {"page_content": "", "metadata": {"title": LEAK}},
        types.SimpleNamespace(title=LEAK),
        LEAK.replace("viral", "<b>viral</b>").replace(":", "&#58;"),
    ]
    assert len({json.dumps(a.to_dict()) for a in verifier.check_many(items)}) == 1


def test_the_text_model_never_sees_an_address(verifier):
    plain = verifier.check(NEWS).text_probabilities
    address = "https://www.snopes.com/fact-check/hoax"
    assert verifier.check({"title": NEWS, "url": address}).text_probabilities == plain
    assert verifier.check(f"{NEWS} {address}").text_probabilities == plain


@pytest.mark.parametrize(
    "item", ["", "  ", "<b></b>", "12 345", {}, {"id": 1}, Evidence(url="https://a.example/x")]
)
def test_nothing_to_judge(verifier, item):
    assessment = verifier.check(item)
    assert assessment.label is assessment.probabilities is assessment.text_probabilities is None
    assert assessment.reasons


def test_a_doubtful_label_is_kept_and_flagged(verifier):
    words = f"{NEWS} {HOAX} {LEAK}".split()
    texts = [" ".join(words[i : i + n]) for n in (3, 5, 8) for i in range(len(words))]
    doubtful = [a for a in verifier.check_many(texts) if a.label != "credible" and not a.confident]
    assert doubtful
    assert all(a.keep and "uncertain" in a.flags for a in doubtful)


def test_check_many_is_lazy_and_ordered(verifier):
    endless = ({"id": n, "title": NEWS} for n in itertools.count())
    assert [a.id for a in itertools.islice(verifier.check_many(endless), 600)] == list(range(600))


def test_items_before_a_bad_one_get_their_results(verifier):
    results = verifier.check_many([NEWS, 5])
    assert next(results).label == "credible"
    with pytest.raises(EvverError, match="not int"):
        next(results)


def test_filter_returns_the_callers_objects(verifier):
    items = [{"title": NEWS}, {"title": LEAK}, {"title": NEWS}]
    result = verifier.filter(iter(items))
    assert [id(item) for item in result.kept] == [id(items[0]), id(items[2])]
    [(item, assessment)] = result.rejected
    assert item is items[1]
    assert assessment.label == "fact_checked"
    assert items[1] == {"title": LEAK}


@pytest.mark.parametrize("items", [NEWS, {"title": NEWS}])
def test_one_item_is_not_a_list(verifier, items):
    with pytest.raises(EvverError, match="list of items"):
        verifier.filter(items)


def test_unknown_keys_are_listed(verifier):
    with pytest.raises(EvverError, match="'foo'"):
        verifier.check({"foo": NEWS})


def test_size_limit(verifier):
    assert verifier.check("word " * (MAX_CHARACTERS // 5)).text_probabilities
    with pytest.raises(EvverError, match="limit"):
        verifier.check("a" * (MAX_CHARACTERS + 1))


def test_half_a_character_is_survived(verifier):
    assert verifier.check(f"{NEWS} \ud83d").label == "credible"


def test_assessments_are_frozen(verifier):
    with pytest.raises(dataclasses.FrozenInstanceError):
        verifier.check(NEWS).keep = False


def test_unknown_policy():
    with pytest.raises(EvverError, match="balanced"):
        Verifier(policy="strictest")
