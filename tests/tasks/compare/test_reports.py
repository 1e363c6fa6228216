import json

import numpy as np
import pytest

from lexchain.reports import write_evaluation_report

MARKUP = "</td></script><img src=x onerror=alert(1)>&amp;\"'"


@pytest.fixture
def show(browser):
    """Opens a report, and afterwards checks that it raised nothing and asked for nothing."""
    page, events, opened = browser.new_page(offline=True), [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda happened: events.append(str(happened)))
    page.on("request", lambda request: events.append(request.url))

    def open_report(path):
        opened.append(path.as_uri())
        page.goto(opened[-1])
        return page

    yield open_report
    assert not page.locator("img, b:text('no luck')").count()
    page.close()
    assert events == opened


def column(page, table, number):
    return page.locator(f"#{table} tbody td:nth-child({number})").all_text_contents()


@pytest.fixture
def evaluation_report(evaluation_of):
    def written(path, texts, truth, predicted, confidence):
        write_evaluation_report(path, evaluation_of(truth, predicted, confidence, texts), MARKUP)
        return path

    return written


def test_the_comparison_sorts_and_switches_its_heat_map(cli, tickets, tmp_path, show):
    grid = ("--stemmer=none,porter", "--representation=wvtf,sawn_wvtf", "--measure=wup,path", "--classifier=nb,svm")
    out = cli("compare", tickets, *grid, "--sizes=40,100", "--report", tmp_path / "r.html", "--json").out
    results, page = json.loads(out)["results"], show(tmp_path / "r.html")
    assert column(page, "ranking", 1) == [str(rank) for rank in range(1, 13)]
    page.get_by_role("button", name="Recall").click()
    assert column(page, "ranking", 1) == [str(r["rank"]) for r in sorted(results, key=lambda r: r["macro_recall"])]
    for _ in range(2):
        page.get_by_role("button", name="Classifier").click()
    assert column(page, "ranking", 5) == ["svm"] * 6 + ["nb"] * 6

    assert page.locator(".choice:visible th").all_text_contents() == ["wup", "path", "none", "porter"]
    page.select_option("#slots", "stemmer by classifier")
    best = next(r for r in results if (r["chain"]["stemmer"], r["chain"]["classifier"]) == ("none", "nb"))
    assert page.locator(".choice:visible .heat").first.text_content() == f"{100 * best['accuracy']:.1f}"
    assert (page.locator("#time circle").count(), page.locator("#curves circle").count()) == (12, 36)


def test_specs_and_errors_stay_text(cli, tickets, probes, tmp_path, show):
    classifiers = "centroid(at=-1), centroid(table='<img src=x onerror=alert(1)>')"
    cli("compare", tickets, "--plugin", probes.path, "--classifier", classifiers, "--report", tmp_path / "r.html")
    page = show(tmp_path / "r.html")
    assert "<b>no luck</b>" in page.locator(".failure").text_content()
    assert "<img src=x" in column(page, "ranking", 2)[0]


def test_texts_and_labels_stay_text_and_the_surest_mistake_is_first(evaluation_report, tmp_path, show):
    truth, predicted = [MARKUP, MARKUP, "b", "b", "b"], [MARKUP, "b", MARKUP, "b", None]
    confidence = np.array([0.95, 0.6, 0.9, 0.5, np.nan])
    page = show(evaluation_report(tmp_path / "r.html", ["1", "2", MARKUP, "4", ""], truth, predicted, confidence))
    assert column(page, "mistakes", 1) == [MARKUP, "2"] and column(page, "mistakes", 2) == ["b", MARKUP]
    assert page.locator(".matrix .heat").all_text_contents() == ["1", "1", "", "1", "1", "1"]
    assert "2 rows: confidence 92.5%, 50.0% right" in page.locator("#calibration title").all_text_contents()


def test_426_classes_fit_the_page(evaluation_report, tmp_path, show):
    names = [f"{number:04} a long name for an occupation, as the standard spells it" for number in range(426)]
    truth, predicted = names * 3 + [names[400]] * 9, names * 2 + names[::-1] + [names[7]] * 9
    page = show(evaluation_report(tmp_path / "r.html", truth, truth, predicted, np.linspace(0, 1, len(truth))))
    assert page.locator(".matrix th[scope=row]").all_text_contents()[:2] == [names[400], names[7]]
    assert page.locator("#matrix .scroll").evaluate("box => box.scrollWidth <= box.clientWidth")
    page.locator("#classes").get_by_role("button", name="Class").click()
    assert column(page, "classes", 1) == names


@pytest.mark.parametrize("predicted", [["a", "b"], [None, None]])
def test_a_model_that_is_always_right_or_never_answers(evaluation_report, tmp_path, show, predicted):
    page = show(evaluation_report(tmp_path / "r.html", ["x", "y"], ["a", "b"], predicted, np.ones(2)))
    assert page.locator("dd").first.text_content() == ("100.0%" if predicted[0] else "0.0%")
