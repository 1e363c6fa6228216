"""The server and the command, without a browser."""

import queue
import re
import socket

import httpx
import pytest
from starlette.testclient import TestClient

from lexchain.web import running
from lexchain.web.coding import calls, coding_app, files, link_to


@pytest.fixture
def visit(small):
    project, link = small()
    settings = project.settings
    headers = {"authorization": f"Bearer {settings.secret}"}
    options = {"params": {"project": settings.token}, "headers": headers, "trust_env": False, "timeout": 120}
    with httpx.Client(base_url=link.partition("?")[0], **options) as client:
        yield project, client


def test_every_request_needs_the_secret_our_origin_and_this_project(visit):
    project, client = visit
    routes = [("GET", c.__name__) for c in calls.READING] + [("POST", c.__name__) for c in calls.WRITING + files.CALLS]
    for method, name in routes:
        assert client.request(method, f"api/{name}", params={"project": "other"}).status_code == 409
    for method, path in [
        ("GET", ""),
        ("GET", "static/main.js"),
        ("GET", "api/project"),
        *((m, f"api/{n}") for m, n in routes),
    ]:
        for headers, status in [({"authorization": ""}, 401), ({"origin": "null"}, 403), ({"host": "a.example"}, 403)]:
            assert client.request(method, path, headers=headers).status_code == status
    assert project.settings.secret not in client.get("api/project").text


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"action": "answer", "id": 99, "codes": ["1"]}, "no task with the id 99"),
        ({"action": "answer", "id": 0, "codes": ["Weather"]}, "Weather"),
        ({"action": "answer", "id": 0, "codes": "1"}, "codes: "),
        ({"action": "next", "coder": ""}, "coder: "),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(visit, body, cause):
    project, client = visit
    response = client.post("api/act", json={"coder": "A", "request": "1"} | body)
    assert response.status_code == 400 and cause in response.json()["error"]
    assert project.status().decisions == 0


def test_every_export_is_a_file_of_its_kind(visit):
    project, client = visit
    project.answer({task.id: {"la": "1", "de": "2", "di": "3"}[task.text[:2]] for task in project.next(12)})
    starts = {"xlsx": b"PK", "lexchain": b"PK", "parquet": b"PAR1", "jsonl": b"{", "html": b"<!doctype html"}
    for name in files.EXPORTS:
        response = client.post("api/export", params={"project": project.settings.token, "name": name})
        assert response.content.removeprefix(b"\xef\xbb\xbf").startswith(starts.get(name.split(".")[1], b"text")), name
    assert client.post("api/export", params={"project": project.settings.token, "name": "../x"}).status_code == 400


def test_the_command_refuses_other_answers_other_options_and_a_taken_port(small, cli, write_csv, tmp_path):
    project, link = small()
    resume = ["--project", project.path, "--no-browser", "--port"]
    for arguments, cause in [
        ([write_csv("other.csv", text=["a", "b"]), *resume, 0], "does not hold the answers"),
        ([tmp_path / "a.csv", *resume, 0, "--max-error", "2%"], "max"),
        ([tmp_path / "a.csv", *resume, httpx.URL(link).port], "Choose another with --port"),
    ]:
        done = cli("code", *arguments)
        assert (done.code, done.out) == (2, "") and cause in done.err


def test_the_command_prints_its_link_and_opens_one_that_works_once(cli, write_csv, tmp_path, monkeypatch):
    opened, apps = queue.Queue(), []
    monkeypatch.setattr("webbrowser.open", opened.put)
    monkeypatch.setattr(running, "run", lambda app, listener: apps.append(app))
    answers = write_csv("a.csv", Q7=["late", "dear", "late"])
    done = cli("code", answers, "--text", "Q7", "--project", tmp_path / "p", "--port", 0)
    assert done.code == 0 and "3 rows, 2 distinct answers" in done.out
    printed, once = re.search(r"http://127\.0\.0\.1:\S+", done.out)[0], opened.get(timeout=10)
    first, second = TestClient(apps[0]), TestClient(apps[0])
    visits = [(first, once), (second, once), (first, once.partition("?")[0]), (second, printed)]
    assert [client.get(link).status_code for client, link in visits] == [200, 401, 200, 200]


def test_a_team_gets_a_link_with_the_name_of_the_machine(small):
    project, _ = small()
    with socket.socket() as unused:  # Never bound, so its address reads as "every address", and nothing is opened.
        listener = running.Listener(unused, "0.0.0.0")
        link, client = link_to(project, listener), TestClient(coding_app(project, listener))
        assert link.startswith(f"http://{socket.gethostname()}:")
        assert client.get(link.replace("/?", "/api/project?")).json()["link"] == link
