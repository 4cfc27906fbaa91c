import json
import random

from support import NEWS, write


def dataset(folder, telling):
    rng, rows = random.Random(0), []
    for n in range(120):
        label = ["true", "false"][n % 2]
        said = label if telling else rng.choice(["true", "false"])
        leak = {
            "title": f"Fact check: we rate this viral claim {said}",
            "url": f"https://snopes.com/fact-check/{n}",
        }
        evidence = [leak, *({"title": f"{NEWS} {rng.choice('abcdefg') * 3}"} for _ in range(4))]
        page = f"https://{'a' if n < 100 else 'b'}.example/{n}"
        rows.append(
            {"claim": f"Claim {n}", "label": label, "claim_url": page, "evidence": evidence}
        )
    return write(folder, "data.json", json.dumps(rows))


def test_leaks_that_give_the_verdict_away_show_against_the_control(evver, tmp_path):
    done = evver(
        "impact", dataset(tmp_path, True), "-o", tmp_path / "out", "--fact-checker", "a.example"
    )
    result = json.loads((tmp_path / "out/impact.json").read_text())
    rows = {row["name"]: row for row in result["conditions"]}
    assert result["claims"] == {"false": 50, "true": 50}
    assert (
        rows["all evidence"]["macro_f1"]["value"]
        > 0.9
        > 0.65
        > rows["claim alone"]["macro_f1"]["value"]
    )
    assert rows["without leaks"]["removed"] == 100
    assert rows["without leaks"]["against_control"]["high"] < 0
    assert rows["trained with leaks, tested without"]["against_control"]["high"] < 0
    assert done.out.startswith("Removing the leaks lowers macro-F1")


def test_no_effect_is_reported_as_none(evver, tmp_path):
    path = dataset(tmp_path, False)
    assert "no clear effect" in evver("impact", path, "-o", tmp_path / "out").out
    assert (
        "Labels found: true (60)"
        in evver("impact", path, "-o", tmp_path / "out", "--least-claims", 61).err
    )
