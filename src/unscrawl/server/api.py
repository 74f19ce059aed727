"""unscrawl's own endpoints."""

import json
from functools import partial
from typing import Annotated, Any, Literal

import cv2
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, FailFast, Field

from unscrawl.errors import InputError, LatexError, OptionError
from unscrawl.formats import FORMATS, writer
from unscrawl.inputs import sources
from unscrawl.inputs.selection import parsed_pages, parsed_region
from unscrawl.latex.typed import typed
from unscrawl.recognizer import Recognizer
from unscrawl.server.document import FILES, exported
from unscrawl.server.document.typesetting import Typeset, typeset_lines
from unscrawl.server.previews import Previews, previews
from unscrawl.server.readings import Reading, Readings, details_of, read_turned
from unscrawl.server.refusals import refusal
from unscrawl.server.work import form_fields, in_worker

router = APIRouter(prefix="/api", tags=["unscrawl"])

MAX_PREVIEWS = 8
MAX_DOCUMENT_LINES = 50_000
_BINARY = {"type": "string", "format": "binary"}
_FILE_BODY = {
    "requestBody": {
        "required": True,
        "description": "A picture, PDF, InkML or stroke JSON: the body, or the part `file`.",
        "content": {
            "application/octet-stream": {"schema": _BINARY},
            "multipart/form-data": {"schema": {"type": "object", "properties": {"file": _BINARY}}},
        },
    }
}


class Latex(BaseModel):
    latex: str


class Lines(BaseModel):
    lines: Annotated[list[str], FailFast()] = Field(
        max_length=MAX_DOCUMENT_LINES,
        description="Each is text with `$...$` or `$$...$$`, as is the `markdown` of a line.",
    )


class Export(Lines):
    format: Literal["md", "tex", "typ", "docx"] = Field(description="md, tex, typ or docx.")


async def _file(request: Request) -> bytes:
    fields = await form_fields(request)
    if fields is not None and "file" not in fields:
        raise InputError("a multipart request needs a part named file")
    return fields["file"] if fields else await request.body()


def _parsed_pins(text: str) -> dict[int, str]:
    try:
        return {int(position): str(symbol) for position, symbol in json.loads(text).items()}
    except ValueError, AttributeError, RecursionError:
        raise OptionError("pins must be a JSON object by position") from None


@router.post("/read", response_model=Reading | Readings, openapi_extra=_FILE_BODY)
async def read(
    request: Request,
    symbols: Annotated[str | None, Query(description="`crohme`, or a list of symbols.")] = None,
    decoding: Annotated[
        str | None, Query(description="hybrid, autoregressive, mask-predict or random.")
    ] = None,
    steps: Annotated[int | None, Query(description="The most steps of diffusion.")] = None,
    region: Annotated[str | None, Query(description="left,top,right,bottom")] = None,
    page: Annotated[int | None, Query(description="Of a PDF or TIFF, from 1.")] = None,
    pages: Annotated[str | None, Query(description="Several: `all`, or such as 1,3-5.")] = None,
    turn: Annotated[
        int,
        Query(ge=0, le=270, multiple_of=90, description="Degrees to turn it clockwise first."),
    ] = 0,
    format: Annotated[str, Query(description="Adds a key of that name.")] = "latex",
    pins: Annotated[str, Query(description='Symbols to keep, by position: {"2": "x"}')] = "{}",
    details: Annotated[bool, Query(description="Add what the drawing page shows.")] = False,
) -> Response:
    """Read a formula, a page, or several pages."""
    content, sides, write = await _file(request), parsed_region(region), writer(format)
    pinned = _parsed_pins(pins)

    def job(number: int | None, recognizer: Recognizer) -> dict[str, Any]:
        read = partial(
            recognizer.read, symbols=symbols, decoding=decoding, steps=steps, pins=pinned
        )
        if turn:
            result = read_turned(sources.only_page(content, number).within(sides), turn, read)
        else:
            result = read(content, region=sides, page=number)
        answer = result.as_dict() | {format: write(result.formula)}
        del answer["source"]
        return answer | details_of(result) if details else answer

    if pages is None:
        return JSONResponse(await in_worker(request, partial(job, page)))
    if page is not None or pinned:
        raise OptionError("pages cannot go with page or pins")
    numbers = None if pages == "all" else parsed_pages(pages)
    count = await in_worker(request, lambda _: len(sources.chosen_pages(content, numbers)))
    answers = []
    # A job for each page, so that other requests get their turn and a hang-up ends the work.
    for number in numbers or range(1, count + 1):
        try:
            answers.append({"page": number} | await in_worker(request, partial(job, number)))
        except (InputError, LatexError) as error:
            answers.append({"page": number} | refusal(error).body)
    return JSONResponse({"pages": answers})


@router.post("/convert")
async def convert(request: Request, body: Latex) -> dict[str, str]:
    """Give LaTeX in every format, with its fonts, words, spaces and environments."""

    def job(_: Recognizer) -> dict[str, str]:
        formula = typed(body.latex.encode(errors="replace").decode())
        return {name: write(formula) for name, write in FORMATS.items()}

    return await in_worker(request, job)


@router.post("/typeset", response_model_exclude_none=True)
async def typeset(request: Request, body: Lines) -> Typeset:
    """Give lines of Markdown as text and MathML, and all of them as one formula."""
    return await in_worker(request, lambda _: typeset_lines(body.lines))


@router.post("/export", response_class=Response)
async def export(request: Request, body: Export) -> Response:
    """Give lines of Markdown as a whole document: Markdown, LaTeX, Typst or Word."""
    content = await in_worker(request, lambda _: exported(body.lines, body.format))
    name = {"Content-Disposition": f'attachment; filename="document.{body.format}"'}
    return Response(content, media_type=FILES[body.format].media_type, headers=name)


@router.post("/pages", openapi_extra=_FILE_BODY, response_model_exclude_none=True)
async def page_pictures(
    request: Request,
    first: Annotated[int, Query(ge=1, description="The first page to show.")] = 1,
    most: Annotated[int, Query(ge=1, le=MAX_PREVIEWS, description="How many to show.")] = 1,
) -> Previews:
    """Count the pages of a file, and show some as JPEGs, turned as their EXIF says."""
    content = await _file(request)
    return await in_worker(request, lambda _: previews(content, first, most))


@router.post("/preview", response_class=Response, openapi_extra=_FILE_BODY)
async def preview(request: Request) -> Response:
    """The first page of a file as a grey PNG, for formats that a browser cannot show."""
    content = await _file(request)
    png = await in_worker(
        request, lambda _: cv2.imencode(".png", next(sources.pages(content)).decode(1).grey)[1]
    )
    return Response(png.tobytes(), media_type="image/png")
