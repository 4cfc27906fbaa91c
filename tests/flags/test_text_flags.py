import pytest

from evver.training.corpus import load_rows


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Attention Required! | Cloudflare", "Sorry, you have been blocked."),
        ("Access Denied", "You don't have permission to access this page on this server."),
        ("", "Please enable JS and disable any ad blocker"),
        ("Page not found | The Herald", ""),
        ("403 Forbidden", "nginx"),
        ("The Herald", "Sorry, the page you are looking for has moved."),
        ("Log in or sign up to view", ""),
        ("The Herald", "Subscribe now to continue reading. Already a subscriber? Log in."),
        ("The Herald", "We use cookies to improve our service. By clicking Accept you agree."),
        ("DSC_0042.JPG", ""),
        ("rain today - Google Search", ""),
    ],
)
def test_junk(verifier, title, text):
    assessment = verifier.check({"title": title, "text": text})
    assert (assessment.label, assessment.flags, assessment.keep) == (None, ("junk",), False)


@pytest.mark.parametrize(
    ("title", "text"),
    [
        (
            "Regulator fines sites over cookie walls",
            "Banners that say 'we use cookies' must offer a way out.",
        ),
        ("Access denied: how clinics turn away the uninsured", ""),
        ("Missing hiker not found after three days", ""),
        ("500 jobs to go at steel plant", ""),
        ("How to enable JavaScript in your browser", ""),
        (
            "Forbidden",
            "The museum's new show gathers books that were banned in the last century, " * 2,
        ),
        (
            "Bridge reopens",
            "The bridge reopened on Monday after a year of repairs. " * 4 + "We use cookies.",
        ),
    ],
)
def test_not_junk(verifier, title, text):
    assert "junk" not in verifier.check({"title": title, "text": text}).flags


@pytest.mark.parametrize(
    ("text", "foreign"),
    [
        ("El ayuntamiento aprueba el presupuesto para el nuevo puente", True),
        ("Pemerintah kota menyetujui anggaran jembatan baru", True),
        ("市议会批准新桥预算", True),
        ("Городской совет утвердил бюджет", True),
        ("Beyoncé wows São Paulo", False),
        ("Mbappe, Haaland, Vinicius shortlisted", False),
        ("Why 'Слава Україні' became a rallying cry", False),
    ],
)
def test_language(verifier, text, foreign):
    assessment = verifier.check(text)
    assert ("not_english" in assessment.flags) is foreign
    assert (assessment.label is None) is foreign


def test_english_titles_seldom_trip_a_flag(verifier, shared):
    titles = [row.title for row in load_rows(shared / "data/corpus/validation.parquet")[::3]]
    flags = [flag for assessment in verifier.check_many(titles) for flag in assessment.flags]
    assert flags.count("not_english") < 0.01 * len(titles)
    assert flags.count("junk") < 0.003 * len(titles)
