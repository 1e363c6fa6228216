"""Whole projects, as people would code them."""

import numpy as np
import pytest

import lexchain
from lexchain import LexchainError, Project
from lexchain.reports.audit import write_audit_report


def errors(project, truth):
    return [row["code"] != truth[row["text"]] for row in project.result().filter(coded_by="model").to_dicts()]


@pytest.mark.parametrize("start", [{}, {"codebook": None}], ids=["a code book", "nothing"])
def test_a_project_ends_with_every_row_coded_and_a_promise(make, work, survey, start):
    asked = work(project := make(**start))
    status, result = project.status(), project.result()
    assert (status.done, status.phase, status.remaining, status.decisions) == (True, "done", 0, len(asked))
    assert len({task.id for task in asked}) == len(asked) < 150
    assert f"at most 10% of the {600 - len(asked)} rows" in status.message
    assert result["text"].to_list() == list(survey)
    assert set(result["decision"]) == {"accept"}
    assert np.mean(errors(project, survey)) <= 0.1
    audited = [task for task in asked if task.audit]
    assert len(audited) >= 29  # 0.9 ** 28 is above 5%.
    assert not any(task.suggestions or task.proposed or project.words(task.id) for task in audited)


def test_the_seed_fixes_the_tasks_even_across_a_restart(make, work, survey):
    whole, other, broken = work(make()), work(make(seed=1)), make()
    for _ in range(2):
        broken.answer({task.id: survey[task.text] for task in broken.next(25)})
    with Project.open(broken.path) as resumed:
        assert work(resumed) == whole[50:]
    assert other != whole


def test_copies_are_asked_once_and_rules_and_blanks_never(make, work, write_csv):
    book = write_csv("rules.csv", code=["1", "2", "9"], title=["Yes", "No", "None"], always=["", "", "n/a"])
    texts = ["Good", "good.", " GOOD", "good", "1.5", "15", "N/A", ""]
    project = make({"text": texts, "q": [*"aaab", *"aaaa"]}, codebook=book, context="q")
    asked = work(project, {"Good": "Yes", "good": 2, "1.5": "?", "15": "1 Yes"}, coder="A")
    assert sorted((t.text, t.context["q"], t.rows) for t in asked) == [
        ("1.5", "a", 1),
        ("15", "a", 1),
        ("Good", "a", 3),
        ("good", "b", 1),
    ]
    assert project.result().select("code", "code_name", "coded_by", "coder").rows() == [
        *[("1", "Yes", "person", "A")] * 3,
        ("2", "No", "person", "A"),
        ("?", "Cannot be coded", "person", "A"),
        ("1", "Yes", "person", "A"),
        ("9", "None", "rule", None),
        (None, None, "rule", None),
    ]


def test_several_codes(make, work, survey):
    truth = {text: [code, "tools"] if "w1 " in text and code != "tools" else [code] for text, code in survey.items()}
    work(project := make(), truth, count=50)
    assert project.several
    assert len(wrong := errors(project, {text: "|".join(codes) for text, codes in truth.items()})) > 0
    assert np.mean(wrong) <= 0.1
    project.change(0, [])
    assert project.result().select("code", "coded_by").row(0) == (None, "person")


def test_a_model_that_is_confidently_wrong_is_caught(make, work, survey, write_csv):
    """An earlier wave teaches it well, but since then a quarter of the answers have come to mean anything."""
    earlier, random = write_csv("earlier.csv", text=list(survey), label=list(survey.values())), np.random.default_rng(0)
    truth = {text: str(random.choice(["pay", "boss"])) if code == "pay" else code for text, code in survey.items()}
    work(project := make(labelled=earlier, max_error=0.03), truth, count=50)
    assert np.mean(errors(project, truth) or [0]) <= 0.03
    assert project.status().decisions > 150


def test_a_target_out_of_reach_is_said_early_and_people_code_everything(make, work, survey):
    truth = dict(zip(survey, np.random.default_rng(0).permutation(list(survey.values())).tolist(), strict=True))
    project = make(max_error=0.05)
    for _ in range(5):
        project.answer({task.id: truth[task.text] for task in project.next(50)})
    assert project.status().out_of_reach
    assert "out of reach" in project.status().message
    work(project, truth, count=200)
    assert set(project.result()["coded_by"]) == {"person"}


def test_an_early_export_marks_what_no_promise_covers(make, work):
    work(project := make(), to_audit=True)
    assert set(project.result().select("coded_by", "decision").rows()) == {("person", "accept"), ("model", "review")}


def test_a_merge_or_a_new_name_keeps_the_promise_and_a_new_code_reopens_it(make, work, survey):
    work(project := make())
    project.merge_codes("boss", "pay")
    project.rename_code("pay", name="Money", to="1")
    truth = {text: "1" if code in ("pay", "boss") else code for text, code in survey.items()}
    assert project.status().done
    assert not any(errors(project, truth))
    assert [(c.code, c.rows + c.model_rows) for c in project.codes()][0] == ("1", list(truth.values()).count("1"))
    project.add_code("vans", parent="tools")
    assert (project.status().done, "review" in project.result()["decision"]) == (False, True)
    work(project, truth := {text: "vans" if "van van" in text else code for text, code in truth.items()})
    assert [(audit.risk, bool(audit.ended)) for audit in project.audits()][:1] == [(pytest.approx(0.045), True)]
    assert project.audits()[1].risk == pytest.approx(0.0025)
    assert np.mean(errors(project, truth)) <= 0.1


def test_a_change_against_the_model_reopens_the_audit_and_one_for_it_does_not_help(make, work, survey):
    project = make()
    first = next(task for task in work(project) if task.audit)
    project.change(first.id, "?")
    assert (project.status().phase, project.status().audit.wrong) == ("audit", 1)
    project.change(first.id, survey[first.text])
    assert not project.status().done
    project.undo(), project.undo()
    assert project.status().done


def test_a_skipped_draw_counts_as_wrong_until_it_comes_back(make, work, survey):
    hard = work(project := make(), to_audit=True)[0]
    project.skip(hard.id)
    while (tasks := project.next(25)) != [hard]:
        project.answer({task.id: survey[task.text] for task in tasks})
    assert not project.status().done
    project.answer({hard.id: survey[hard.text]})
    assert project.status().done


def test_coders_never_share_a_task_and_one_with_suggestions_is_never_audited(make, work, monkeypatch):
    project = make()
    held = project.next(5, "A")
    assert project.next(5, "A") == held
    assert not {task.id for task in work(project, coder="B")} & {task.id for task in held}
    assert (project.status().done, project.status().held) == (False, {"A": 5})
    later = project.history().entries[0].time + 16 * 60
    monkeypatch.setattr("time.time", lambda: later)
    assert [(task.id, task.audit) for task in work(project, coder="B")] == [(task.id, False) for task in held]
    assert project.status().done


def test_shares_are_corrected_once_it_is_done_and_the_report_holds_them_and_the_doubts(make, work, survey, tmp_path):
    texts = [*survey, *list(survey)[:100] * 2, "<b>wage</b> wage"]
    project, truth = make({"text": texts}), survey | {texts[-1]: "pay"}
    project.answer({600: "hours"}, "<i>")
    work(project, truth, to_audit=True)
    assert project.shares().about == "uncorrected"
    work(project, truth)
    shares, labels = project.shares(), [truth[text] for text in texts[:-1]] + ["hours"]
    assert (shares.about, shares.rows, shares.table["share"].sum()) == ("file", 801, pytest.approx(1))
    assert all(row["low"] < labels.count(row["label"]) / 801 < row["high"] for row in shares.to_dict()["shares"])
    worst = project.doubts().doubtful[0]
    assert (worst.entry.id, worst.suggested) == (600, ["pay"])
    write_audit_report(project, tmp_path / "audit.html")
    page = (tmp_path / "audit.html").read_text("utf-8")
    assert all(part in page for part in (project.status().message, 'id="shares"', 'id="draws"', "&lt;b&gt;wage"))
    assert "<b>" not in page


def test_history_undo_and_words(make, survey):
    project = make()
    first, second = project.next(2, "A")
    project.answer({first.id: "pay"}, "A"), project.answer({second.id: "boss"}, "B")
    assert project.answer({first.id: "hours"}, "B", replace=False) == 0
    assert [entry.id for entry in project.history().entries] == [second.id, first.id]
    assert [entry.id for entry in project.history(offset=1).entries] == [first.id]
    assert [project.history("ABOUT pay").total, project.history(coder="B", code="pay").total] == [1, 0]
    assert project.undo("A").id == project.next(1, "A")[0].id == first.id
    assert (project.undo("A"), project.status().coders) == (None, {"B": 1})
    project.answer({id: code for id, code in enumerate(survey.values()) if id < 40})
    task = project.next()[0]
    assert {word.word for word in project.words(task.id, survey[task.text])} & set(task.text.split()[:2])


def test_the_model_for_the_next_wave_makes_no_promise_and_the_export_teaches_it(make, work, survey, tmp_path):
    work(project := make())
    project.save_model(tmp_path / "next.lexchain"), project.export(tmp_path / "coded.csv")
    model = lexchain.load(tmp_path / "next.lexchain")
    assert model.predict(["wage bonus", "night shift"]).tolist() == ["pay", "hours"]
    assert (model.model_.promise, model.model_.guesses) == (None, True)
    task = make(codebook=None, labelled=tmp_path / "coded.csv").next()[0]
    assert task.proposed == [survey[task.text]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda p: p.answer({0: "pay", 1: "pey"}), "nearest code is 'pay'"),
        (lambda p: p.answer({0: "pay", 600: "pay"}), "no task with the id 600"),
        (lambda p: p.answer({0: None}), "cannot be blank"),
        (lambda p: p.answer({0: ["pay", "boss"]}), "one code, not 2"),
        (lambda p: p.next(0), "at least one"),
        (lambda p: p.add_code("PAY"), "already has"),
        (lambda p: p.rename_code("pay", to="boss"), "already has"),
        (lambda p: p.merge_codes("pay", "About pay"), "one code already"),
        (lambda p: p.merge_codes("?", "pay"), "cannot be edited"),
        (lambda p: p.export(p.path), "Cannot write"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(make, call, message):
    before = (project := make(split="none")).status()
    with pytest.raises(LexchainError, match=message):
        call(project)
    assert project.status() == before
