from support import NEWS


def test_the_words_that_decide_come_first(evver):
    text = "Report on the flooded station is a hoax"
    [result] = evver("check", "--text", text, "--explain", "--json").objects
    weights = [word["weight"] for word in result["words"]]
    assert (result["words"][0]["word"], weights) == ("hoax", sorted(weights, reverse=True))
    assert "words: hoax (+" in evver("check", "--text", text, "--explain").out


def test_long_and_unjudged_texts(evver):
    [long] = evver("check", "--text", f"{NEWS}. " * 2000, "--explain", "--json").objects
    assert all(word["word"] in NEWS for word in long["words"])
    assert (
        evver("check", "--text", "404 Not Found", "--explain", "--json").objects[0]["words"] == []
    )
