"""No decision is lost or doubled, and the page says when it cannot save."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from lexchain.tasks.coding import Project


def logged(path):
    with closing(sqlite3.connect(path)) as file:
        return [kind for (kind,) in file.execute("select kind from log where kind in ('decide', 'undo')")]


def test_a_request_whose_reply_is_lost_is_sent_again_and_counts_once(small, sit):
    project, link = small()
    coder, sent = sit(link, "A"), []

    def lose_the_first_reply(route):
        letter = route.request.post_data_json
        sent.append(letter)
        if letter["action"] != "next" and sent.count(letter) == 1:
            route.fetch()
            route.abort()
        else:
            route.continue_()

    # One route throughout: Playwright loses sight of a request that starts while routing is switched off.
    coder.page.route("**/api/act*", lose_the_first_reply)
    for key in ("1", "1", "ArrowLeft"):
        assert coder.text
        coder.press(key)
        coder.saved()
    assert [letter["action"] for letter in sent if letter["action"] != "next"] == ["answer"] * 4 + ["undo"] * 2
    assert logged(project.path) == ["decide", "decide", "undo"]
    assert project.status().decisions == 1


def test_decisions_that_were_not_sent_survive_a_reload(small, sit):
    project, link = small()
    coder = sit(link, "A")
    assert coder.text
    coder.page.route("**/api/act*", lambda route: None)
    given = {coder.give("2"): ["2"], coder.give("3"): ["3"]}
    coder.sees("Saving")
    coder.page.context.route("**/api/act*", lambda route: route.continue_())
    other = sit(link, beside=coder)
    coder.page.close()
    other.page.reload()
    other.page.wait_for_function("() => !Object.values(localStorage).some((kept) => kept.includes('request'))")
    shown = other.text
    assert {entry.text: entry.codes for entry in project.history().entries} == given
    other.page.reload()
    assert other.text == shown and shown not in given
    assert logged(project.path) == ["decide"] * 2


def test_two_tabs_follow_each_other_and_never_overwrite_a_decision(small, sit):
    project, link = small()
    one = sit(link, "A")
    first = one.text
    two, elsewhere = sit(link, beside=one), sit(link, "A")
    assert two.text == elsewhere.text == first
    one.give("1")
    two.page.locator(".card .answer").get_by_text(one.text).wait_for()
    elsewhere.give("2")
    elsewhere.sees("was coded meanwhile")
    assert [(entry.text, entry.codes) for entry in project.history().entries] == [(first, ["1"])]


@pytest.mark.skipif(sys.platform != "linux", reason="limits the file size of another process")
def test_an_open_page_outlasts_a_disk_that_takes_nothing_and_a_killed_command(sit, pytestconfig, tmp_path):
    import resource

    examples, path = pytestconfig.rootpath / "examples", tmp_path / "survey.coding"
    command = [sys.executable, "-m", "lexchain", "code", examples / "survey.csv", "--project", path, "--no-browser"]
    command += ["--codebook", examples / "survey_codes.csv"]
    with ExitStack() as stack:

        def start(port):
            process = stack.enter_context(subprocess.Popen([*command, "--port", port], stdout=-1, stderr=-1, text=True))
            stack.callback(process.kill)
            return process, next(line.strip() for line in process.stdout if "http://127.0.0.1:" in line)

        process, link = start("0")
        coder = sit(link, "A")
        given = {coder.give("11"): ["11"]}
        coder.saved()
        limits = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
        given[coder.give("21")] = ["21"]
        coder.sees("Not saved")
        coder.give("22")
        coder.sees("Coding goes on as soon as")
        coder.press("Escape")
        assert logged(path) == ["decide"]
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, limits)
        coder.saved()
        process.kill()
        process.wait()
        given[coder.give("12")] = ["12"]
        coder.sees("Cannot save. lexchain does not answer")
        process, again = start(link.split(":")[2].partition("/")[0])
        assert again == link
        coder.saved()
        process.send_signal(signal.SIGTERM)
        out, err = process.communicate(timeout=60)
    assert (process.returncode, err) == (0, "") and "3 decisions are saved" in out
    with Project.open(path) as project:
        assert {entry.text: entry.codes for entry in project.history().entries} == given
