import json
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

from lexchain import LexchainError, TextClassifier

HOSTILE = "<img src=x onerror=alert(1)>"
BOOK = {
    "code": ["0110", "billing", "repairs", "travel", "money", "none"],
    "name": ["", HOSTILE, "", "", "", ""],
    "parent": ["money", "money", "", "", "", ""],
    "always": ["", "", "", "", "", "no comment"],
}


@pytest.fixture(scope="module")
def job(rows, tmp_path_factory):
    """1,000 answers, then 150 that a rule codes and 50 blank ones. The model has seen too little of travel."""
    folder, (texts, labels) = tmp_path_factory.mktemp("shares"), rows(600)
    kept = [row for row, label in enumerate(labels) if label != "travel" or row < 100]
    model = TextClassifier(codebook=BOOK).fit([texts[row] for row in kept], [labels[row] for row in kept])
    texts, labels = rows(1000, seed=1)
    batch = pl.DataFrame(
        {"text": texts + ["No comment."] * 150 + [""] * 50, "truth": labels + ["none"] * 150 + [""] * 50}
    )
    waves = ["wave 10" if label == "travel" or row % 2 else "wave 9" for row, label in enumerate(batch["truth"])]
    batch = batch.with_columns(wave=pl.Series(waves), weight=pl.when(pl.col("truth") == "repairs").then(3).otherwise(1))
    audit = model.sample(batch["text"], 300)
    audit = audit.with_columns(label=batch["truth"].gather(audit["row"] - 1))
    model.save(folder / "model")
    batch.write_csv(folder / "batch.csv")
    audit.write_csv(folder / "audit.csv")
    command = ["shares", folder / "model", folder / "batch.csv", "--audit", folder / "audit.csv"]
    return SimpleNamespace(model=model, batch=batch, audit=audit, command=command)


def by_label(shares):
    return {row["label"]: row for row in shares}


def test_the_sample_corrects_the_counts_and_rules_and_blanks_are_exact(job, cli):
    found = json.loads(cli(*job.command, "--json").out)
    shares, travel = by_label(found["shares"]), (job.batch["truth"] == "travel").sum() / 1150
    assert (found["rows"], found["blank"], found["audited"], found["about"]) == (1150, 50, 300, "file")
    assert shares["travel"]["counted"] < shares["travel"]["low"] < travel < shares["travel"]["high"]
    assert shares["none"]["low"] == pytest.approx(150 / 1150)
    assert sum(row["share"] for row in shares.values()) == pytest.approx(1)
    money = by_label(found["levels"][0]["shares"])["money"]
    assert money["low"] < job.batch["truth"].is_in(["0110", "billing"]).sum() / 1150 < money["high"]
    python = job.model.shares(job.batch["text"], job.audit).filter(pl.col("level").is_null())
    assert python.drop("level", "about").to_dicts() == found["shares"]


def test_weights_groups_and_the_population(job, cli, tmp_path):
    flags = [*job.command, "--weight", "weight", "--by", "wave"]
    found = json.loads(cli(*flags, "--json").out)
    repairs, answered = by_label(found["shares"])["repairs"], job.batch.head(1150)
    assert repairs["low"] < np.average(answered["truth"] == "repairs", weights=answered["weight"]) < repairs["high"]
    (difference,) = found["differences"]
    assert (difference["group"], difference["versus"]) == ("wave 10", "wave 9")
    assert by_label(difference["shares"])["travel"]["low"] > 0.1
    shown = cli(*flags, "--population", "-o", tmp_path / "out.parquet").out
    assert "the population that this file is a random sample of" in shown and "wave 10" in shown
    wider = pl.read_parquet(tmp_path / "out.parquet")
    assert wider.filter(label="repairs")["low"][0] < repairs["low"]
    assert wider.equals(job.model.shares(job.batch, job.audit, weights="weight", by="wave", population=True))


def test_without_a_sample_there_is_no_interval_unless_the_model_was_certified_on_the_batch(job, cli):
    assert "uncorrected" in cli(*job.command[:3], "--by", "wave").out
    plain = job.model.shares(job.batch["text"])
    assert plain["low"].is_null().all() and plain["share"].equals(plain["counted"])
    certified = job.model.certify(job.audit, 0.2)
    assert certified.shares(job.batch["text"]).equals(job.model.shares(job.batch["text"], job.audit))
    assert certified.shares(job.batch["text"][:500])["about"][0] == "uncorrected"


def test_a_sorted_batch_gives_the_same_unless_copies_make_the_weights_unknown(job):
    shares = job.model.shares(job.batch, job.audit, weights="weight")["share"].to_numpy()
    assert job.model.shares(job.batch.reverse(), job.audit, weights="weight")["share"].to_numpy() == pytest.approx(
        shares
    )
    twice = pl.concat([job.batch, job.batch])
    audit = job.model.sample(twice, 50).with_columns(label=pl.lit("?"))
    assert job.model.shares(twice.reverse(), audit).filter(label="?")["share"][0] > 0.7
    with pytest.raises(LexchainError, match="not where they were"):
        job.model.shares(twice.reverse(), audit, by="wave")


def test_bad_input_is_refused(job):
    for arguments, options, message in [
        ((job.batch[:900], job.audit), {}, "another batch"),
        ((job.batch, job.audit[1:]), {}, "missing"),
        ((job.batch, job.audit), {"weights": [-1] * 1200}, "row 1 has the weight"),
        ((job.batch, job.audit), {"weights": [0] * 1200}, "no answer to count"),
        ((job.batch, job.audit), {"by": "text"}, "the limit is 200"),
        ((job.batch, job.audit), {"by": [1, 2]}, "1,200 texts but 2"),
        ((job.batch, job.audit), {"by": "region"}, "no column 'region'"),
        ((job.batch,), {"population": True}, "needs a labelled sample"),
        ((["", ""],), {}, "no answer to count"),
    ]:
        with pytest.raises(LexchainError, match=message):
            job.model.shares(*arguments, **options)


def test_several_codes_and_numbered_ones(rows):
    (first, one), (second, other) = rows(900), rows(900, seed=1)
    texts, codes = (
        [f"{a} {b}" for a, b in zip(first, second, strict=True)],
        list(map(set, zip(one, other, strict=True))),
    )
    model = TextClassifier().fit(texts[:300], codes[:300])
    audit = model.sample(texts[300:], 200)
    audit = audit.with_columns(label=pl.Series(["|".join(codes[299 + row]) for row in audit["row"]]))
    for row in model.shares(texts[300:], audit).to_dicts():
        assert row["low"] < np.mean([row["label"] in own for own in codes[300:]]) < row["high"] < row["low"] + 0.13
    numbered = TextClassifier().fit(first[:100], [len(label) for label in one[:100]])
    assert sorted(numbered.shares(first)["label"]) == [4, 6, 7]


def test_the_report_has_a_chart_that_stands_alone(job, cli, tmp_path, browser):
    assert cli(*job.command, "--by", "wave", "--report", tmp_path / "report.html").code == 0
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        page.goto((tmp_path / "report.html").as_uri())
        assert (page.locator("svg").count(), page.locator("img").count()) == (4, 0)
        with page.expect_download() as download:
            page.get_by_text("Save as SVG").nth(1).click()
        words = list(ElementTree.parse(download.value.path()).getroot().itertext())
        assert HOSTILE in words and "13.0%" in words
        page.get_by_text("Copy as a picture").first.click()
        page.get_by_text("Copied").wait_for()
        assert page.evaluate("async () => (await navigator.clipboard.read())[0].types") == ["image/png"]
