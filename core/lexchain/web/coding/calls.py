"""What the page asks of a project. Each call gets the query and the body, and gives what goes back as JSON."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from lexchain.tasks.coding import Project

#: The answer on show and those behind it. More would cost decisions, since what is handed out stays with people.
HELD = 3

Query = dict[str, str]
Call = Callable[[Project, Query, bytes], Any]
Name = Annotated[str, Field(min_length=1, max_length=200)]


class Signed(BaseModel):
    """Who asks, and the key that makes a repeat of the request harmless."""

    coder: Name
    request: Name


class Act(Signed):
    action: Literal["next", "answer", "change", "skip", "undo", "release"]
    id: int = -1
    codes: list[str] = []


class Edit(Signed):
    action: Literal["add", "rename", "merge"]
    code: str
    name: str = ""
    description: str = ""
    #: The parent of a new code, the new spelling of a renamed one, or the heir of a merged one.
    to: str = ""


class Filter(BaseModel):
    search: str = ""
    coder: str | None = None
    code: str | None = None
    limit: int = Field(50, ge=1)


class Suggestion(BaseModel):
    id: int
    code: str


def about(project: Project) -> dict[str, Any]:
    settings = project.settings
    return {"project": settings.token, "name": settings.name, "several": project.several} | status(project)


def status(project: Project, *_: object) -> dict[str, Any]:
    return {"status": asdict(project.status())}


def act(project: Project, query: Query, body: bytes) -> dict[str, Any]:
    """Do one thing at the desk, and say what the coder then holds."""
    given, reply = Act.model_validate_json(body), dict[str, Any]()
    coder, key = given.coder, given.request
    match given.action:
        case "answer":
            if not project.answer({given.id: given.codes}, coder, key, replace=False):
                reply["note"] = "That answer was coded meanwhile, and keeps its code. You can change it in the history."
        case "change":
            project.change(given.id, given.codes, coder, key)
        case "skip":
            project.skip(given.id, coder, key)
        case "undo":
            task = project.undo(coder, key)
            reply = {"undone": asdict(task)} if task else {"note": "There is nothing to undo."}
        case "release":
            project.release(coder)
            return status(project)
    return reply | {"tasks": [asdict(task) for task in project.next(HELD, coder)]} | status(project)


def edit(project: Project, query: Query, body: bytes) -> dict[str, Any]:
    given = Edit.model_validate_json(body)
    if given.action == "merge":
        project.merge_codes(given.code, given.to, given.coder, given.request)
    else:
        change = project.add_code if given.action == "add" else project.rename_code
        change(given.code, given.name, given.description, given.to, given.coder, given.request)
    return {}


def codes(project: Project, *_: object) -> dict[str, Any]:
    version = project.status().book_version  # Read first: an edit in between then only causes another load.
    return {"version": version, "codes": [vars(code) for code in project.codes()]}


def history(project: Project, query: Query, body: bytes) -> dict[str, Any]:
    return asdict(project.history(**Filter.model_validate(query).model_dump()))


def words(project: Project, query: Query, body: bytes) -> dict[str, Any]:
    asked = Suggestion.model_validate(query)
    return {"spans": sorted(span for word in project.words(asked.id, asked.code) for span in word.spans)}


def shares(project: Project, *_: object) -> dict[str, Any]:
    return project.shares().to_dict()


def doubts(project: Project, *_: object) -> dict[str, Any]:
    return asdict(project.doubts())


READING: list[Call] = [status, codes, history, words, shares, doubts]
WRITING: list[Call] = [act, edit]
