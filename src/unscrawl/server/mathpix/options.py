"""What Mathpix's requests may ask for."""

from typing import Annotated, Any, Literal

from fastapi import Request
from pydantic import AliasChoices, BaseModel, FailFast, Field, ValidationError

from unscrawl.errors import LimitError
from unscrawl.inputs.ink import check_json
from unscrawl.server.guard import Refusal
from unscrawl.server.refusals import first_mistake
from unscrawl.server.work import form_fields

Share = Annotated[float, Field(ge=0, le=1)]
Length = Annotated[float, Field(ge=0, le=1e9)]
Delimiter = Annotated[str, Field(max_length=100)]
LatexFormat = Literal[
    "text", "text_display", "latex_normal", "latex_styled", "latex_simplified", "latex_list",
    "mathml", "asciimath",
]  # fmt: skip
# Without FailFast, a long list of mistakes would be described one by one.
type Items[T] = Annotated[list[T], FailFast()]


class DataOptions(BaseModel):
    include_latex: bool = False
    include_mathml: bool = False
    include_asciimath: bool = False

    def wanted(self) -> list[str]:
        return [
            kind for kind in ("mathml", "asciimath", "latex") if getattr(self, f"include_{kind}")
        ]


class Region(BaseModel):
    top_left_x: Length
    top_left_y: Length
    width: Length
    height: Length

    def sides(self) -> list[float]:
        left, top = self.top_left_x, self.top_left_y
        return [left, top, left + self.width, top + self.height]


class TextOptions(BaseModel):
    math_inline_delimiters: tuple[Delimiter, Delimiter] = ("\\(", "\\)")
    math_display_delimiters: tuple[Delimiter, Delimiter] = ("\\[", "\\]")
    rm_spaces: bool = True
    callback: Any = Field(None, description="Refused: the server calls no URL.")


class Options(TextOptions):
    formats: Items[Literal["text", "data", "html", "latex_styled"]] | None = None
    data_options: DataOptions | None = None
    region: Region | None = None
    confidence_threshold: Share | None = None
    confidence_rate_threshold: Share | None = None
    include_line_data: bool = False


class TextRequest(Options):
    src: str | None = Field(None, description="A base64 data URI. Other URLs are refused.")


class LatexRequest(TextRequest):
    formats: Items[LatexFormat] | None = None  # type: ignore[assignment]
    src: str | None = Field(None, validation_alias=AliasChoices("src", "url"))


class PdfRequest(TextOptions):
    url: Any = Field(None, description="Refused: the server fetches no URL.")
    callback: Any = Field(None, validation_alias=AliasChoices("callback", "callback_url"))
    page_ranges: str | None = Field(None, max_length=2000, description="Such as 2,4-6 or 2--2.")
    conversion_formats: dict[str, bool] = Field({}, description="Only `md` and `mmd`.")


class TokenRequest(BaseModel):
    expires: int = Field(300, ge=30, le=43_200, description="In seconds.")
    include_strokes_session_id: bool = False


class Coordinates(BaseModel):
    x: Items[Items[float]]
    y: Items[Items[float]]


class Strokes(BaseModel):
    strokes: Coordinates


class StrokesRequest(Options):
    strokes: Strokes | None = None


def documented(model: type[BaseModel], multipart: bool = False) -> dict[str, Any]:
    """The bodies are parsed by hand, to answer mistakes as Mathpix does, so describe them here."""
    schema = model.model_json_schema()
    definitions = schema.pop("$defs", {})

    def inlined(node: Any) -> Any:
        if isinstance(node, dict) and "$ref" in node:
            return inlined(definitions[node["$ref"].rpartition("/")[2]])
        if isinstance(node, dict):
            return {key: inlined(value) for key, value in node.items()}
        return list(map(inlined, node)) if isinstance(node, list) else node

    content = {"application/json": {"schema": inlined(schema)}}
    if multipart:
        parts = {"file": {"type": "string", "format": "binary"}, "options_json": {"type": "string"}}
        content["multipart/form-data"] = {"schema": {"type": "object", "properties": parts}}
    return {"requestBody": {"required": True, "content": content}}


def parsed[O: BaseModel](model: type[O], body: bytes) -> O:
    try:
        check_json(body)
        options = model.model_validate_json(body)
    except LimitError as error:
        raise Refusal(413, "sys_request_too_large", str(error)) from None
    except ValidationError as error:
        errors = error.errors(include_input=False)
        codes = {
            "": "json_syntax",
            "formats": "opts_unknown_format",
            "strokes": "strokes_syntax_error",
        }
        code = codes.get(str((*errors[0]["loc"], "")[0]), "opts_value_out_of_range")
        raise Refusal(400, code, first_mistake(errors)) from None
    if getattr(options, "callback", None):
        raise Refusal(400, "opts_bad_callback", "this server never calls a URL")
    return options


async def upload(request: Request) -> tuple[bytes | None, bytes]:
    """The file, if the request is multipart and has one, and the JSON of the options."""
    if (fields := await form_fields(request)) is None:
        return None, await request.body()
    return fields.get("file"), fields.get("options_json") or b"{}"
