"""No acknowledged decision is lost or doubled."""

import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from lexchain import LexchainError, Project
from lexchain.tasks.coding import NotSaved

WRITER = """
import sys
from lexchain.tasks.coding import Project
project = Project.open(sys.argv[1])
for id in range(600):
    project.answer({id: "pay"}, key=str(id))
    print(id, flush=True)
"""
FRAIL = """
import numpy as np
from lexchain.plugin import Classifier

class Frail(Classifier):
    def fit(self, features, labels):
        print("fitting")
        assert len(labels) < 20, "too many rows"
        self.classes_ = int(labels.max()) + 1

    def scores(self, features):
        return np.zeros((len(features), self.classes_))
"""


def test_a_killed_process_loses_nothing_that_it_acknowledged(make):
    project = make()
    with subprocess.Popen([sys.executable, "-c", WRITER, project.path], stdout=subprocess.PIPE) as writer:
        acknowledged = [writer.stdout.readline() for _ in range(20)]
        writer.kill()
        acknowledged += writer.stdout.readlines()
    assert project.status().decisions - len(acknowledged) in (0, 1)
    for id in range(len(acknowledged) + 1):
        assert project.answer({id: "pay"}, key=str(id)) == 1
    assert project.status().decisions == len(acknowledged) + 1


def test_a_retried_request_does_nothing_even_after_an_undo(make):
    project = make()
    for _ in range(2):
        project.answer({1: "pay"}, key="a"), project.answer({2: "pay"}, key="b"), project.undo(key="c")
        project.add_code("new", key="d"), project.merge_codes("new", "boss", key="e"), project.skip(3, key="f")
    assert ([entry.id for entry in project.history().entries], project.status().book_version) == ([1], 2)


def test_a_full_disk_says_so_and_the_same_call_works_later(make):
    project = make(codebook=None)
    sql, decisions = project.session.store.sql, dict.fromkeys(range(300), "pay")
    sql.execute("pragma max_page_count = 1")
    with pytest.raises(NotSaved, match="full"):
        project.answer(decisions, key="a")
    assert (project.status().decisions, project.codes()) == (0, [])
    sql.execute("pragma max_page_count = 100000")
    assert project.answer(decisions, key="a") == project.status().decisions == 300


def test_two_connections_code_one_project(make, work):
    project = make()
    with Project.open(project.path) as other, ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda p, coder: work(p, count=10, coder=coder), (project, other), "AB")
        asked = [task.id for task in first + second + work(project)]
        assert len(set(asked)) == len(asked) == other.status().decisions
        assert other.result().equals(project.result())


def test_training_in_the_background(make, survey):
    project = make(background=True)
    project.answer({id: code for id, code in enumerate(survey.values()) if id < 25})
    task = project.next()[0]
    while project.status().training:
        time.sleep(0.02)
    assert (task.suggestions, project.status().trouble) == ([], None)
    assert sum(project.task(id).proposed == [code] for id, code in enumerate(survey.values())) > 500
    assert project.words(task.id)


def test_a_plugin_file_trains_in_the_background_and_its_failure_is_shown(make, tmp_path):
    (plugin := tmp_path / "frail.py").write_text(FRAIL)
    (chain := tmp_path / "frail.toml").write_text('representation = "wvtf"\nclassifier = "frail"')
    project = make(chain=chain, plugins=[plugin], background=True)
    for count, trouble in [(0, None), (20, "too many rows")]:
        project.answer(dict.fromkeys(range(count), "pay"))
        project.next()
        while (status := project.status()).training:
            time.sleep(0.02)
        assert trouble in status.trouble if trouble else status.trouble is None
        assert project.next()[0].suggestions


def test_the_log_is_append_only_and_a_newer_format_is_refused(make):
    (project := make()).answer({0: "pay"})
    with closing(sqlite3.connect(project.path, isolation_level=None)) as sql:
        for statement in ("delete from log", "update log set coder = 'A'"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                sql.execute(statement)
        sql.execute("pragma user_version = 2")
    with pytest.raises(LexchainError, match="newer lexchain"):
        Project.open(project.path)


def test_going_on_needs_the_same_answers_and_options(make, survey, write_csv, tmp_path):
    path, same = make().path, write_csv("same.csv", id=range(600), text=list(survey))
    Project.start(path, same, max_error="10%", codebook=tmp_path / "book.csv", seed=None).close()
    for call, message in [
        (lambda: Project.open(path, write_csv("other.csv", text=sorted(survey))), "does not hold the answers"),
        (lambda: Project.start(path, same, max_error=0.02), "--max-error"),
        (lambda: Project.start(path, same, codebook=same), "--codebook"),
        (lambda: Project.create(path, same), "exists already"),
        (lambda: Project.open(same), "not a lexchain project"),
        (lambda: Project.open(tmp_path / "none"), "no project"),
    ]:
        with pytest.raises(LexchainError, match=message):
            call()
