"""Every kind of model answers as `predict` does."""

import json
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

from lexchain import TextClassifier

ODD = ["", "  ", None, "zzzz qqqq", " Café\u00a0au lait ", "<b>=1+1</b>\x00", "東京 🙂", "n/a"]


@pytest.fixture(scope="module")
def kinds(rows, promised):
    texts, labels = rows(400)
    book = {"code": ["0110", "billing", "repairs", "travel"], "name": list("ABCD"), "always": ["n/a", "", "", ""]}
    several = [[a, b][: 1 + n % 2] for n, (a, b) in enumerate(zip(labels, labels[::-1], strict=True))]
    return {
        "plain": lambda: TextClassifier().fit(texts, labels),
        "numbers": lambda: TextClassifier().fit(texts, list(map(len, labels))),
        "book": lambda: TextClassifier(codebook=book).fit(texts, labels),
        "several": lambda: TextClassifier(codebook=book).fit(texts, several),
        "promise": lambda: promised,
    }


@pytest.mark.parametrize("kind", ["plain", "numbers", "book", "several", "promise"])
def test_requests_that_come_together_each_get_the_columns_of_predict(serve, kinds, rows, kind):
    model = kinds[kind]()
    client, texts = serve(model), rows(200, seed=5)[0] + rows(400)[0][:5] + ODD
    options = [{}, {"wide": True}, *([] if kind == "several" else [{"top": 3}, {"top": 99, "wide": True}])]
    expected = [model.decide(texts, **more).to_dicts() for more in options]
    asked = [(n % len(options), slice(start, start + n % 12)) for n, start in enumerate(range(0, len(texts), 5))]
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda one: client.predict(texts[one[1]], **options[one[0]]), asked))
    assert found == [expected[option][part] for option, part in asked]
    assert json.dumps(client.predict(texts)) == json.dumps(expected[0])
    assert client.post("/predict", json={"text": texts[0]}).json() == {"results": expected[0][:1]}
    explained = client.post("/explain", json={"texts": [texts[0], ODD[4], "n/a", ""]}).json()["results"]
    assert explained == json.loads(json.dumps([model.explain(t).to_dict() for t in [texts[0], ODD[4], "n/a", ""]]))


def test_context_is_read_as_a_table_reads_it(serve, rows, cli, write_csv, tmp_path):
    texts, labels = rows(300, on_topic=0.1)
    table = {"text": texts, "desk": [label[:3] for label in labels], "age": [10 * len(label) for label in labels]}
    client = serve(TextClassifier(context=["desk", "age"]).fit(table, labels))
    context = {"desk": ["bil", " tra ", None, "new"], "age": [70.0, "60", 40, None]}
    new = write_csv("new.csv", text=texts[:4], desk=["bil", "tra", "", "new"], age=[70, 60, 40, ""])
    written = pl.read_csv(cli("predict", tmp_path / "served.lexchain", new).out.encode(), infer_schema=False)
    expected = written.select("predicted", pl.col("confidence").cast(float)).to_dicts()
    assert client.predict(texts[:4], context=context | {"unused": 1}) == expected
    assert client.predict(texts[:1] * 2, context={"desk": "bil", "age": 70}) == expected[:1] * 2
    explained = client.post("/explain", json={"texts": texts[:4], "context": context}).json()["results"]
    assert [one["confidence"] for one in explained] == [one["confidence"] for one in expected]
    for wrong, status, message in [
        ({"desk": "a"}, 422, "needs the context 'age'"),
        ({"desk": ["a"], "age": 1}, 422, "1 values for 100 texts"),
        ({"desk": "a" * 100_000, "age": 1}, 413, "context has 10,000,100 characters"),
    ]:
        response = client.post("/predict", json={"texts": texts[:100], "context": wrong})
        assert (response.status_code, message in response.json()["error"]) == (status, True)


def test_the_certified_batch_gets_the_auditors_answers_even_during_drift(serve, rows):
    model, (texts, labels) = TextClassifier().fit(*rows(1000)), rows(600, seed=3)
    sample = model.sample(texts, 300)
    given = ["other", "?", *(labels[row - 1] for row in sample["row"][2:])]
    certified = model.certify(sample.with_columns(label=pl.Series(given)), 0.2)
    client, expected = serve(certified), certified.decide(texts).to_dicts()
    assert "other" in [row["predicted"] for row in expected]
    assert client.predict(texts[1:]) == certified.decide(texts[1:]).to_dicts()
    assert client.predict([f"zz{n}" for n in range(2000)])[0]["reason"] == "drift"
    assert client.predict(texts) == expected


def test_drift_sends_every_text_to_review_until_the_traffic_recovers(serve, promised, rows):
    client, (texts, _) = serve(promised, window=300), rows(1000, seed=9)
    sure = next(text for text, row in zip(texts, client.predict(texts[:400]), strict=False) if not row["reason"])
    for copy in ("nothing like it", "Nothing like it!"):
        assert {row["reason"] for row in client.predict([copy] * 2000)} == {"unknown_words"}
    assert (client.metric("drift"), client.metric("drift_window_texts")) == (0, 300)
    for text in rows(150, seed=2, on_topic=0)[0]:
        client.predict([f"{text[:6]} strange{text[7:13]} words here"])
    assert client.predict([sure]) == [promised.decide([sure]).to_dicts()[0] | {"decision": "review", "reason": "drift"}]
    assert client.predict([""])[0]["reason"] == "empty"
    assert client.post("/explain", json={"text": sure}).json()["results"][0]["reason"] == "drift"
    assert client.metric("drift") == 1 <= client.metric("texts_total", decision="review", reason="drift")
    assert "expected" in client.get("/info").json()["drift_signs"][0]
    client.predict(texts[400:])
    assert (client.metric("drift"), client.predict([sure])[0]["decision"]) == (0, "accept")
