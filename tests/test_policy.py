import pytest
from support import HOAX, LEAK, NEWS, write

from evver import EvverError, Policy

LATE = {"title": NEWS, "date": "2022-01-01", "claim_date": "2021-01-01"}
ITEMS = {
    "news": NEWS,
    "leak": LEAK,
    "hoax": HOAX,
    "junk": "404 Not Found",
    "late": LATE,
    "empty": "",
}


@pytest.fixture(scope="module")
def assessments(verifier):
    return dict(zip(ITEMS, verifier.check_many(ITEMS.values()), strict=True))


def kept(policy, assessments):
    results = {name: Policy.load(policy).apply(a) for name, a in assessments.items()}
    assert all(a.reasons for a in results.values())
    assert {n: Policy.load("balanced").apply(a) for n, a in results.items()} == assessments
    return " ".join(name for name, a in results.items() if a.keep)


@pytest.mark.parametrize(
    ("policy", "names"),
    [
        ("balanced", "news empty"),
        ("paper", "news late"),
        ("leaks-only", "news hoax empty"),
        ("unreliable-only", "news leak late empty"),
    ],
)
def test_built_in_policies(assessments, policy, names):
    assert kept(policy, assessments) == names


def test_ones_own_policy(assessments, tmp_path):
    path = write(
        tmp_path,
        "own.toml",
        'extends = "balanced"\nreject_flags = []\nreject_above = {unreliable = 1.0}',
    )
    assert kept(path, assessments) == "news hoax junk late empty"
    strict = Policy(name="strict", reject_above={"unreliable": 0.001}).apply(assessments["news"])
    assert not strict.keep
    assert "policy strict rejects unreliable" in strict.reasons[-1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("rejct = 1", "unknown key 'rejct'"),
        ('reject_flags = "junk"', "a list of"),
        ("reject_above = {unreliable = 80}", "from 0 to 1"),
        ("= 1", "line 1"),
        ('extends = "x"', "one of"),
    ],
)
def test_bad_policy_files(tmp_path, content, message):
    with pytest.raises(EvverError, match=rf"own\.toml: .*{message}"):
        Policy.load(write(tmp_path, "own.toml", content))
