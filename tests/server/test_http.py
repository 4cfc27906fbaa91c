import gzip
import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import HOAX, LEAK, NEWS, ROOT, write

from evver.server.serve import warn_if_open

ITEMS = [LEAK, {"id": 7, "title": NEWS, "date": "2021-05-01"}, {"snippet": HOAX}, ""]


def test_check_gives_the_objects_of_the_command_line(server, evver, tmp_path):
    options = {"policy": "unreliable-only", "claim_date": "2020-01-01"}
    path = write(tmp_path, "a.json", json.dumps(ITEMS))
    expected = evver(
        "check", path, "--json", "--policy", "unreliable-only", "--claim-date", "2020-01-01"
    ).objects
    assert server.post("/v1/check", json={"items": ITEMS} | options).json() == {"results": expected}
    assert server.post("/v1/check", json=ITEMS, params=options).json() == {"results": expected}


def test_requests_that_share_a_batch_get_their_own_results(server):
    def ids(n):
        items = [{"id": f"{n}/{i}", "text": NEWS} for i in range(n * 17)]
        results = server.post("/v1/check", json={"items": items}).json()["results"]
        return [r["id"] for r in results] == [item["id"] for item in items]

    with ThreadPoolExecutor(12) as pool:
        assert all(pool.map(ids, range(12)))


def test_filter_takes_items_or_a_raw_response(server, evver):
    answer = server.post("/v1/filter", json={"items": ITEMS[:3]}).json()
    assert (answer["kept"], [r["item"] for r in answer["rejected"]]) == (
        ITEMS[1:2],
        [LEAK, ITEMS[2]],
    )
    path = ROOT / "examples/search_results.json"
    raw = server.post("/v1/filter", content=path.read_bytes()).json()
    assert raw["response"] == json.loads(evver("filter", path, "-o", "-").out)
    wrapped = {"response": json.loads(path.read_text()), "policy": "unreliable-only"}
    assert len(server.post("/v1/filter", json=wrapped).json()["kept"]) == len(raw["kept"]) + 1


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("{", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ('{"items": "a"}', "a list of strings or objects"),
        ('{"items": [1]}', "items[0]"),
        ('{"items": [{"foo": 1}]}', "Keys found: 'foo'"),
        ('{"items": [], "polcy": "paper"}', "polcy"),
        ('{"items": [], "claim_date": "soon"}', "claim_date"),
        (json.dumps({"items": ["a"] * 1001}), "1,000 items"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_requests_get_422(server, body, message):
    answer = server.post("/v1/check", content=body)
    assert (answer.status_code, message in answer.json()["detail"]) == (422, True)


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.sampled_from(["", "a b", "\ud800", "2020"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["items", "text", "url", "id", "policy", "date", "claims", "results"]),
            inner,
            max_size=3,
        )
    ),
    max_leaves=6,
)


@given(JSON, st.sampled_from(["/v1/check", "/v1/filter", "/page/check"]))
def test_no_body_is_an_internal_error(server, body, route):
    assert server.post(route, content=json.dumps(body)).status_code in (200, 422)


def test_nothing_that_a_request_names_is_opened_or_fetched(server, tmp_path):
    policy = write(tmp_path, "mine.toml", 'extends = "paper"')
    assert server.post("/v1/check", json={"items": [], "policy": str(policy)}).status_code == 422
    with socket.create_server(("127.0.0.1", 0)) as own:
        own.setblocking(False)
        url = f"http://127.0.0.1:{own.getsockname()[1]}/"
        assert server.post("/v1/check", json={"items": [url, {"html": url, "url": url}]}).is_success
        with pytest.raises(BlockingIOError):
            own.accept()
    assert server.post(
        "/page/check", content=NEWS, params={"name": tmp_path / "new.txt"}
    ).is_success
    assert not (tmp_path / "new.txt").exists()


def test_a_large_body_is_refused_without_being_read(server):
    with socket.create_connection(("127.0.0.1", server.base_url.port), timeout=20) as raw:
        raw.sendall(b"POST /v1/check HTTP/1.1\r\nHost: x\r\nContent-Length: 9000000000\r\n\r\n")
        assert raw.recv(100).startswith(b"HTTP/1.1 413")
    assert server.post("/v1/check", content=(b" " * 2**20 for _ in range(11))).status_code == 413
    assert (
        "unpacks to over"
        in server.post("/page/check", content=gzip.compress(b" " * 60_000_000, 1)).text
    )


def test_health_versions_openapi_and_metrics(server):
    server.post("/v1/check", json={"items": [LEAK]})
    server.get("/made-up")
    assert server.get("/health").json() == {"status": "ok"}
    assert server.get("/v1/info").json()["model"]["name"].startswith("evver-")
    assert "requestBody" in server.get("/openapi.json").json()["paths"]["/v1/filter"]["post"]
    metrics = server.get("/metrics").text
    assert 'evver_requests_total{route="/v1/check",status="200"}' in metrics
    assert ('evver_items_total{label="fact_checked"}' in metrics, "made-up" in metrics) == (
        True,
        False,
    )


def test_a_token_is_required_and_its_absence_is_warned_of(start, caplog):
    server = start("--token", "secret")
    for token, status in (
        ("", 401),
        ("Bearer wrong", 401),
        ("Basic secret", 401),
        ("Bearer secret", 200),
    ):
        assert (
            server.post("/v1/check", json=[NEWS], headers={"Authorization": token}).status_code
            == status
        )
    assert [server.get(path).status_code for path in ("/health", "/", "/metrics")] == [
        200,
        200,
        401,
    ]
    for address, has_token in (("127.0.0.1", False), ("0.0.0.0", True), ("0.0.0.0", False)):
        warn_if_open(address, has_token)
    assert len(caplog.records) == 1


def test_a_busy_server_answers_health_refuses_more_and_finishes_on_sigterm(start, tmp_path):
    # The model waits for a file, so the test decides how long inference takes.
    prelude = f"""
import os, time
from evver.assessor import Assessor
assess = Assessor.assess
def slow(self, items):
    while not os.path.exists({str(tmp_path / "go")!r}):
        time.sleep(0.01)
    return assess(self, items)
Assessor.assess = slow
"""
    server = start("--max-queue", 3, prelude=prelude)
    with ThreadPoolExecutor(3) as pool:
        accepted = [pool.submit(server.post, "/v1/check", json=[LEAK]) for _ in range(3)]
        while "evver_queue 3.0" not in server.get("/metrics").text:
            time.sleep(0.01)
        refused = server.post("/v1/check", json=[LEAK])
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert server.get("/health").is_success
        server.process.terminate()
        time.sleep(0.3)
        write(tmp_path, "go", "")
        assert [answer.result().json()["results"][0]["label"] for answer in accepted] == [
            "fact_checked"
        ] * 3
    assert server.process.wait(30) == 0
    assert "shark" not in server.process.stderr.read()
