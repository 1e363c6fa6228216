"""Bad requests, overload, the token, and what the server says of itself."""

import hashlib
import json
import time
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from lexchain.web.serving import app
from lexchain.web.serving.settings import BODY_BYTES

BAD = [
    (b"", 400, "Invalid JSON"),
    (b"text=hello", 400, "Send JSON such as"),
    (b'{"texts": ["caf\xe9"]}', 400, "Invalid JSON"),
    (b'{"texts": ["\\ud800"]}', 400, "Invalid JSON"),
    (b"[" * 100_000, 400, "recursion"),
    (b'["a"]', 422, "The body"),
    (b"{}", 422, "either"),
    (b'{"text": "a", "texts": ["b"]}', 422, "either"),
    (b'{"texts": "a"}', 422, "texts: Input should be a valid array"),
    (b'{"texts": ["a", 1]}', 422, "texts[1]"),
    (b'{"txt": "a"}', 422, "Unknown field 'txt'"),
    (b'{"text": "a", "top": 0}', 422, "top"),
    (b'{"text": "a", "top": true}', 422, "top"),
    (b'{"text": "a", "context": {"a": {}}}', 422, "`context`"),
    (b'{"text": "a", "context": {"a": NaN}}', 422, "`context`"),
    (json.dumps(dict.fromkeys(range(2000))).encode(), 422, "many fields"),
    (json.dumps({"texts": [""] * 10_001}).encode(), 413, "10,001 texts"),
    (b" " * (BODY_BYTES + 1), 413, "larger than"),
    (iter([b" " * BODY_BYTES, b"{}"]), 413, "larger than"),
]


def test_a_bad_request_gets_a_clear_refusal(serve, promised_file):
    client = serve(promised_file)
    for body, status, message in BAD:
        response = client.post("/predict", content=body)
        assert response.status_code == status, response.text
        assert message in response.json()["error"]
    assert client.post("/explain", json={"text": "a " * 50_001}).status_code == 413
    assert (client.get("/predict").status_code, client.get("/predict").headers["allow"]) == (405, "POST")
    assert [client.head("/health", headers={"connection": how}).status_code for how in ("keep-alive", "close")] == [
        200
    ] * 2
    assert client.get("/nothing").status_code == 404
    assert client.get("/info", headers={"host": "other.test"}).status_code == 403
    assert client.predict([]) == []
    assert len(client.predict(["a"], top=10**30)[0]) == 7
    assert client.post("/predict", content='{"text": "é"}'.encode("utf-8-sig")).status_code == 200
    assert client.metric("requests_total", path="/predict", status="400") == 5
    assert client.metric("requests_total", status="413") == 4
    assert client.metric("request_seconds_count", path="/predict") == client.metric("requests_total", path="/predict")


@pytest.fixture
def busy(serve, moody, hold, monkeypatch):
    """Starts a server whose model is held up by one request."""
    monkeypatch.setattr(app, "BRIEF_SECONDS", 0)

    def start(**options):
        client = serve(moody, plugins=moody.plugins, **options)
        first = pool.submit(client.predict, [hold.text])
        hold.reached()
        return client, first, lambda text: pool.submit(client.post, "/predict", json={"text": text})

    with ThreadPoolExecutor(20) as pool:
        yield start
        hold.release()


def test_waiting_requests_are_scored_together_and_the_rest_refused_at_once(busy, hold, moody, rows):
    client, first, ask = busy(queue=10, max_wait=60)
    texts = rows(13, seed=1)[0]
    asked = list(map(ask, texts))
    refused = [done.result() for done, _ in zip(as_completed(asked), range(2), strict=False)]
    assert {(one.status_code, one.headers["retry-after"]) for one in refused} == {(503, "1")}
    assert client.get("/health").json() == {"status": "ok"}
    hold.release()
    answers = [(one.result(), row) for one, row in zip(asked, moody.decide(texts).to_dicts(), strict=True)]
    assert [one.json() == {"results": [row]} for one, row in answers if one.status_code != 503] == [True] * 10
    assert first.result()
    assert client.metric("batches_total") == 2


def test_a_text_that_breaks_a_plugin_fails_alone_and_is_not_logged(busy, hold, moody, rows, capfd, caplog):
    client, _, ask = busy(queue=8, max_wait=60)
    texts = rows(7, seed=1)[0]
    asked = list(map(ask, [*texts[:3], "poison pill", *texts[3:]]))
    while client.post("/predict", content=b"?").status_code != 503:  # Until all eight wait.
        time.sleep(0.01)
    hold.release()
    failed = asked.pop(3).result()
    assert (failed.status_code, "moody" in failed.json()["error"]) == (500, True)
    assert [one.result().json()["results"][0] for one in asked] == moody.decide(texts).to_dicts()
    assert "pill" not in "".join(capfd.readouterr()) + caplog.text


def test_a_request_that_has_waited_too_long_is_refused(busy, hold):
    client, first, ask = busy(max_wait=0.3)
    assert ask("a").result().status_code == 503
    hold.release()
    assert first.result() and client.predict(["a"])


def test_a_token_guards_all_but_health_and_the_page(serve, promised_file):
    client = serve(promised_file, token="s3cret")
    assert [client.get(path).status_code for path in ("/health", "/", "/try.js")] == [200] * 3
    assert [client.get(path).status_code for path in ("/info", "/metrics", "/openapi.json")] == [401] * 3
    client.headers["authorization"] = "Bearer wrong"
    assert [client.post(path, json={"text": "a"}).status_code for path in ("/predict", "/explain")] == [401] * 2
    client.headers["authorization"] = "Bearer s3cret"
    assert client.predict(["a"])
    assert client.get("/openapi.json").json()["security"] == [{"token": []}]
    assert client.metric("requests_total", status="401") == 5


@pytest.mark.parametrize(
    ("flags", "message"), [(["--token", "two words"], "no spaces"), (["--port", "0"], "no model file")]
)
def test_the_command_refuses_to_start(cli, tmp_path, flags, message):
    done = cli("serve", tmp_path / "missing.lexchain", *flags)
    assert (done.code, message in done.err, done.out) == (2, True, "")


def test_beyond_loopback_it_needs_a_token(cli, promised_file, monkeypatch):
    monkeypatch.setattr("lexchain.web.running.Listener.is_loopback", False)
    monkeypatch.delenv("LEXCHAIN_TOKEN", raising=False)
    done = cli("serve", promised_file, "--port", "0")
    assert (done.code, "LEXCHAIN_TOKEN" in done.err) == (2, True)


def test_info_and_openapi_describe_what_is_served(serve, promised_file, cli, rows):
    from jsonschema import validate
    from openapi_spec_validator import validate as validate_description

    client = serve(promised_file)
    info, description = client.get("/info").json(), client.get("/openapi.json").json()
    assert json.loads(cli("info", promised_file, "--json").out).items() <= info.items()
    assert info["id"] == hashlib.sha256(promised_file.read_bytes()).hexdigest()[:12]
    validate_description(description)
    for path, operations in description["paths"].items():
        ((method, operation),) = operations.items()
        response = client.request(method, path, json={"texts": [*rows(5)[0], "", "zz"]} if method == "post" else None)
        ((media, content),) = operation["responses"]["200"]["content"].items()
        assert (response.headers["content-type"].split(";")[0], response.headers["lexchain-model"]) == (
            media,
            info["id"],
        )
        validate(response.json() if "json" in media else response.text, content["schema"] | description)


def test_the_page_asks_for_the_token_and_shows_text_as_text(serve, browser, rows):
    from lexchain import TextClassifier

    texts, labels = rows(200)
    table = {"text": texts, "<i>desk": labels}
    model = TextClassifier(context="<i>desk").fit(table, [f"<b>{label}" for label in labels])
    client, page, errors = serve(model, token="s3cret"), browser.new_page(), []
    page.on("pageerror", errors.append)
    page.goto(str(client.base_url))
    page.get_by_label("Token").fill("s3cret")
    page.keyboard.press("Enter")
    page.get_by_label("<i>desk").fill(labels[0])
    page.get_by_label("Text").fill(texts[0])
    page.keyboard.press("Enter")
    assert page.locator("#label:visible").inner_text() == f"<b>{labels[0]}"
    assert f"<i>desk={labels[0]}" in page.locator(".for").inner_text()
    assert (page.locator("b, i").count(), errors) == (0, [])
    page.close()
