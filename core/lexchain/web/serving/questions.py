"""What a client may ask, and the refusal of everything else."""

from codecs import BOM_UTF8
from typing import Annotated, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from lexchain.data.spelling import spell
from lexchain.data.texts import Texts, as_texts
from lexchain.errors import listed
from lexchain.model.model import Model
from lexchain.web.serving.settings import (
    BODY_BYTES,
    EXPLAINED_CHARACTERS,
    EXPLAINED_TEXTS,
    REQUEST_ANSWERS,
    REQUEST_TEXTS,
)

EXAMPLE = 'Send JSON such as {"texts": ["My parcel is late"]}.'
#: So many characters are about as much work as one more short text.
CHARACTERS_PER_TEXT = 200
#: More than these would be slow to list.
MOST_ERRORS = 1_000

Cell = str | int | float | None


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.status, self.message = status, message


class ExplainRequest(BaseModel):
    """Give either `texts` or `text`."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    texts: Annotated[list[str | None], Field(fail_fast=True)] | None = Field(None, description="null is a blank text.")
    text: str | None = Field(None, description="Short for a list of one text.")
    context: dict[str, Annotated[list[Cell], Field(fail_fast=True)] | Cell] | None = Field(
        None, description="For each of the model's context columns, a value for each text, or one for all."
    )


class PredictRequest(ExplainRequest):
    """Give either `texts` or `text`."""

    top: int = Field(1, ge=1, description="Also give the runners-up, as predicted_2 and so on.")
    wide: bool = Field(False, description="Also give has_CODE and probability_CODE for each code.")


Request = TypeVar("Request", bound=ExplainRequest)


class Question(NamedTuple):
    """A request that fits the model. `size` is its work, in short texts."""

    texts: Texts
    size: int
    top: int = 1
    wide: bool = False


def to_predict(body: bytes, model: Model) -> Question:
    request = _parse(PredictRequest, body)
    given, top, wide = _given(request, REQUEST_TEXTS), request.top, request.wide
    texts, answers = as_texts(given), 0
    if top > 1 and model.labels.several:
        raise Refusal(422, "With several codes a row there is no runner-up. Use `wide` for each code's chance.")
    if top > 1 or wide:
        top = min(top, len(model.labels))
        if (answers := len(texts) * (top + wide * len(model.labels))) > REQUEST_ANSWERS:
            raise Refusal(413, f"That asks for {answers:,} labels; the limit is {REQUEST_ANSWERS:,}. Send fewer texts.")
    characters = sum(map(len, texts)) + _add_context(texts, request, model)
    return Question(texts, len(texts) + characters // CHARACTERS_PER_TEXT + answers // 20, top, wide)


def to_explain(body: bytes, model: Model) -> Question:
    """The texts stay as they were sent, since the words' spans count their characters."""
    request = _parse(ExplainRequest, body)
    texts = Texts(text or "" for text in _given(request, EXPLAINED_TEXTS))
    if (characters := sum(map(len, texts)) + _add_context(texts, request, model)) > EXPLAINED_CHARACTERS:
        raise Refusal(413, f"That has {characters:,} characters; the limit for /explain is {EXPLAINED_CHARACTERS:,}.")
    return Question(texts, len(texts) + characters // CHARACTERS_PER_TEXT)


def _parse(kind: type[Request], body: bytes) -> Request:
    try:
        return kind.model_validate_json(body.removeprefix(BOM_UTF8))  # Windows tools write one.
    except ValidationError as invalid:
        if invalid.error_count() > MOST_ERRORS:
            raise Refusal(422, f"The body has many fields that are unknown or wrong. {EXAMPLE}") from None
        error = invalid.errors(include_url=False, include_input=False, include_context=False)[0]
    if error["type"] == "json_invalid":
        raise Refusal(400, f"{error['msg']}. {EXAMPLE}")
    if error["type"] == "extra_forbidden":
        raise Refusal(422, f"Unknown field {listed(map(str, error['loc']))}. Use {', '.join(kind.model_fields)}.")
    if error["loc"][:1] == ("context",):
        raise Refusal(422, "`context` must give each column a text, a number or null, or a list of those.")
    place = "".join(f"[{part}]" if isinstance(part, int) else part for part in error["loc"])
    raise Refusal(422, f"{place or 'The body'}: {error['msg']}. {EXAMPLE}")


def _given(request: ExplainRequest, most: int) -> list[str | None]:
    if (request.texts is None) == (request.text is None):
        raise Refusal(422, f"Give either `texts` or `text`. {EXAMPLE}")
    texts = [request.text] if request.texts is None else request.texts
    if len(texts) > most:
        raise Refusal(413, f"That has {len(texts):,} texts; the limit is {most:,}. Send them in several requests.")
    return texts


def _add_context(texts: Texts, request: ExplainRequest, model: Model) -> int:
    """Returns its characters. As in a table, a column that the model does not use is ignored."""
    given, characters = request.context or {}, 0
    for name in model.headers.context:
        if name not in given:
            raise Refusal(422, f"The model also needs the context {listed([name])} of each text, under `context`.")
        values = given[name]
        if isinstance(values, list) and len(values) != len(texts):
            raise Refusal(422, f"The context {listed([name])} has {len(values):,} values for {len(texts):,} texts.")
        texts.columns[name] = list(map(spell, values)) if isinstance(values, list) else [spell(values)] * len(texts)
        characters += sum(map(len, texts.columns[name]))
    if characters > BODY_BYTES:
        raise Refusal(413, f"The texts' context has {characters:,} characters in all; the limit is {BODY_BYTES:,}.")
    return characters
