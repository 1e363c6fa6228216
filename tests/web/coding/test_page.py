"""The real page, in Chromium."""

import csv

import openpyxl

STATE = """() => {
    const notice = document.querySelector(".notice:not([hidden]) h2");
    const answer = document.querySelector(".desk:not(.waiting) .answer");
    if (document.querySelector("#saved").dataset.state !== "Saved" || !(notice || answer)) return null;
    const odds = [...document.querySelectorAll(".desk .option:has(.odds) .name")].map((name) => name.textContent);
    return notice ? {notice: notice.textContent} : {text: answer.textContent, odds, audit: !!answer.closest(".audit")};
}"""


def decisions(project):
    return {entry.text: entry.codes for entry in project.history().entries}


def download(coder, button):
    with coder.page.expect_download() as started:
        coder.page.get_by_role("button", name=button, exact=True).click()
    return started.value


def test_two_coders_take_a_project_from_the_first_answer_to_the_export(serve, sit, rows, tmp_path):
    texts, labels = rows(260, on_topic=0.95)
    truth, codes = dict(zip(texts, labels, strict=True)), sorted(set(labels))
    examples = [" | ".join([text for text in texts if truth[text] == code][:12]) for code in codes]
    project, link = serve(texts + texts[:40], {"code": codes, "examples": examples}, max_error=0.25)
    coders, asked, notices, audited = {name: sit(link, name) for name in ("A", "B")}, {}, set(), 0
    while not project.status().done:
        for name, coder in coders.items():
            while not (state := coder.page.evaluate(STATE)):
                coder.page.wait_for_timeout(10)
            if "notice" in state:
                notices.add(state["notice"])
                if state["notice"] in ("The audit begins", "Back to suggestions"):
                    coder.press("Enter")
                continue
            assert state["text"] not in asked
            asked[state["text"]], code = name, truth[state["text"]]
            assert bool(state["odds"]) != state["audit"]
            audited += state["audit"]
            coder.press(str((state["odds"] or codes).index(code) + 1))
    assert "The audit begins" in notices and audited >= 10 and len(asked) < 150
    for coder in coders.values():
        coder.saved()
    coder.sees("You can stop")
    coder.press("Enter")
    coder.sees("at most 25% of the")

    coder.page.get_by_label("Format").select_option("csv")
    file = download(coder, "Export")
    assert file.suggested_filename == "a-coded.csv"
    with open(file.path(), encoding="utf-8-sig", newline="") as lines:
        coded = list(csv.DictReader(lines))
    assert [row["text"] for row in coded] == texts + texts[:40]
    people, model = ([row for row in coded if row["coded_by"] == by] for by in ("person", "model"))
    assert {row["text"]: (row["coder"], row["code"]) for row in people} == {t: (asked[t], truth[t]) for t in asked}
    assert len(people) + len(model) == 300
    assert sum(row["code"] != truth[row["text"]] for row in model) <= 0.25 * len(model)
    assert "25%" in download(coder, "Report of the audit").path().read_text("utf-8")

    coder.view("Shares")
    coder.sees("95% intervals are about this file")
    for share in project.shares().to_dict()["shares"]:
        cells = coder.page.get_by_role("row", name=share["label"]).get_by_role("cell").all_text_contents()
        assert cells[1:] == [f"{share['share']:.1%}", f"{share['low']:.1%} to {share['high']:.1%}"]


def test_a_slip_heads_the_doubts_and_is_mended_there(serve, sit, rows):
    texts, labels = rows(120, on_topic=0.95)
    project, link = serve(texts, {"code": sorted(set(labels))})
    truth = dict(zip(texts, labels, strict=True))
    slip = next(text for text in texts if truth[text] == "billing")
    project.answer({task.id: (truth | {slip: "travel"})[task.text] for task in map(project.task, range(120))}, "B")
    coder = sit(link, "A")
    coder.view("Doubts")
    coder.page.get_by_role("button", name="Look for slips").press("Enter")
    assert coder.page.locator(".doubts .said").first.text_content() == slip
    coder.press("Enter")
    coder.press("1")
    coder.sees("The decision is changed")
    assert project.history().entries[0].codes == ["billing"] and project.history().entries[0].text == slip


def test_every_act_has_a_key_and_any_decision_can_be_changed(small, sit):
    project, link = small()
    coder = sit(link, "A")
    coder.page.wait_for_selector(".answer mark")
    first, second_best = coder.text, coder.options()[1]
    assert "secret" not in coder.page.url
    coder.press("2")
    coder.saved()
    assert decisions(project) == {first: [str(["Delays", "Fares", "Dirt"].index(second_best) + 1)]}
    for undone in ("ArrowLeft", "Control+z"):
        coder.press(undone)
        assert coder.text == first
        coder.press("ArrowRight")
        assert coder.text != first
    coder.saved()
    assert decisions(project) == {}
    uncodable = coder.text
    coder.press("-")
    typed = coder.text
    coder.type("far\n")
    coder.saved()
    assert decisions(project) == {uncodable: ["?"], typed: ["2"]}

    coder.press("]")
    coder.sees("2 decisions")
    coder.type(uncodable)
    coder.sees("1 decision.")
    coder.press("Enter")
    coder.type("dirt\n")
    coder.sees("The decision is changed")
    assert decisions(project) == {uncodable: ["3"], typed: ["2"]}


def test_a_held_key_or_a_double_click_codes_one_answer(small, sit):
    project, link = small()
    coder = sit(link, "A")
    assert coder.text
    for _ in range(4):
        coder.page.keyboard.down("1")
    coder.page.locator(".desk .option").first.dblclick()
    coder.saved()
    assert project.status().decisions == 2


def test_several_codes_or_none(small, sit):
    project, link = small(split="|")
    coder = sit(link, "A")
    both = coder.text
    while coder.page.locator(".tray .tag").count():
        coder.page.locator(".tray .tag").first.click()
    coder.press("Enter")
    coder.sees("Tick a code first")
    coder.type("dirt\ndelay\nfares\nfares\n\n")
    neither = coder.text
    coder.press("0")
    coder.saved()
    assert decisions(project) == {both: ["1", "3"], neither: []}


def test_a_code_book_grows_from_nothing_and_users_text_stays_text(serve, sit):
    marked = '<img src=x onerror="alert(1)"> & <b>'
    texts = [f"{marked} 1", "הרכבת מאחרת כל בוקר!", f"{marked} 2"]
    project, link = serve(texts, columns={marked: [marked] * 3}, context=marked)
    coder, seen = sit(link, marked), []
    coder.sees("There are no codes yet")
    for name in (marked, "Late", "Slow"):
        seen.append(coder.text)
        direction = coder.page.locator(".card .answer").evaluate("answer => getComputedStyle(answer).direction")
        assert (direction == "rtl") == (seen[-1] == texts[1])
        coder.give(name)
        coder.press("Enter")
        coder.page.wait_for_selector("dialog", state="detached")
    coder.sees("You can stop")
    assert decisions(project) == dict(zip(seen, [["1"], ["2"], ["3"]], strict=True))

    coder.view("Code book")
    coder.type("slow")
    coder.page.get_by_role("button", name="Merge into").click()
    coder.type("late\n")
    coder.page.get_by_role("button", name="Merge", exact=True).click()
    coder.sees("Review 2 decisions")
    coder.page.get_by_role("button", name="Rename").click()
    coder.page.get_by_label("Name", exact=True).fill("Delays")
    coder.page.get_by_role("textbox", name="Code", exact=True).fill("1")
    coder.press("Enter")
    coder.page.wait_for_selector(".problem:not(:empty)")
    coder.page.get_by_role("textbox", name="Code", exact=True).fill("20")
    coder.press("Enter")
    coder.page.wait_for_selector("dialog", state="detached")
    assert [(code.code, code.name, code.answers) for code in project.codes()] == [("1", marked, 1), ("20", "Delays", 2)]
    for view in ("History", "Progress"):
        coder.view(view)
        coder.sees(marked)
    assert coder.page.locator("main img, main b, #coder img").count() == 0


def test_two_thousand_codes_are_searched_and_browsed_by_their_hierarchy(serve, sit):
    codes = [f"{group:02}{member}" for group in range(40) for member in ["", *(f"{n:02}" for n in range(49))]]
    names = [{"07": "Kitchens", "0713": "Pâtissier"}.get(code, f"Job {code}") for code in codes]
    book = {
        "code": codes,
        "title": names,
        "parent": [code[:2] if code[2:] else "" for code in codes],
        "description": ["Bakes croissants" if code == "0713" else "" for code in codes],
    }
    project, link = serve(["baker", "cook"], book, background=True)
    coder = sit(link, "A")
    assert coder.text
    for words in ("PATIS", "croissant", "0713", "kitchens bakes"):
        coder.search(words)
        assert coder.options()[0] == "Pâtissier"
        coder.press("Escape")
    coder.type("kitchens\n")
    assert len(coder.options()) == 49
    for key in ("PageDown", "ArrowDown", "Enter"):
        coder.press(key)
    coder.saved()
    assert list(decisions(project).values()) == [["0709"]]


def test_a_sheet_goes_out_and_comes_back(small, sit, tmp_path):
    project, link = small()
    coder = sit(link, "A")
    assert coder.text
    coder.view("Progress")
    coder.page.get_by_role("button", name="Make a sheet").click()
    coder.page.get_by_label("For whom").fill("B")
    coder.page.get_by_role("spinbutton").fill("4")
    download(coder, "Download").save_as(tmp_path / "sheet.xlsx")
    book = openpyxl.load_workbook(tmp_path / "sheet.xlsx")
    for code, words in [("Weather", "was not collected"), ("2 Fares", "1 new decision, 0 already known, 3 left blank")]:
        book.active["C3"] = code
        book.save(tmp_path / "sheet.xlsx")
        coder.page.set_input_files("input[type=file]", tmp_path / "sheet.xlsx")
        coder.sees(words)
        coder.press("Enter")
    assert [(e.text, e.codes, e.coder) for e in project.history().entries] == [(book.active["B3"].value, ["2"], "B")]
