"""The files that the page hands out and takes back. They pass through a temporary folder, under names of ours."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from pydantic import BaseModel, Field
from starlette.responses import Response

from lexchain.errors import LexchainError, unknown
from lexchain.reports.audit import write_audit_report
from lexchain.reports.shares import write_shares_report
from lexchain.tables import write_table
from lexchain.tasks.coding import Project
from lexchain.web.coding.calls import Call, Name, Query, status


def _share_table(project: Project, path: Path) -> None:
    with write_table(path) as writer:
        writer.write(project.shares().to_frame())


EXPORTS: dict[str, Callable[[Project, Path], None]] = {
    **{f"coded.{suffix}": Project.export for suffix in ("xlsx", "csv", "tsv", "parquet", "jsonl")},
    "audit.html": write_audit_report,
    "model.lexchain": Project.save_model,
    "shares.xlsx": _share_table,
    "shares.html": lambda project, path: write_shares_report(path, project.shares(), project.settings.name),
}


class Sheet(BaseModel):
    coder: Name
    count: int = Field(ge=1)


class Returned(BaseModel):
    format: Literal["xlsx", "csv", "tsv"]


def export(project: Project, query: Query, body: bytes) -> Response:
    if (name := query.get("name", "")) not in EXPORTS:
        raise unknown("export", name, EXPORTS)
    return _written(name, lambda path: EXPORTS[name](project, path))


def sheet(project: Project, query: Query, body: bytes) -> Response:
    asked = Sheet.model_validate(query)

    def write(path: Path) -> None:
        if not project.sheet(path, asked.count, asked.coder):
            raise LexchainError("There are no answers to hand out just now.")

    return _written("sheet.xlsx", write)


def collect(project: Project, query: Query, body: bytes) -> dict[str, Any]:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, f"sheet.{Returned.model_validate(query).format}")
        path.write_bytes(body)
        try:
            return asdict(project.collect(path)) | status(project)
        except LexchainError as error:
            raise type(error)(str(error).replace(str(path), "The sheet")) from error


def _written(name: str, write: Callable[[Path], object]) -> Response:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        write(path := Path(folder, name))
        return Response(path.read_bytes(), media_type="application/octet-stream")


CALLS: list[Call] = [export, sheet, collect]
