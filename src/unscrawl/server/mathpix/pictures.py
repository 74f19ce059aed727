"""The endpoints that read one picture or one drawing. Most errors come with status 200."""

import base64
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse

from unscrawl.errors import InputError, NoHandwritingError, UnscrawlError
from unscrawl.inputs.ink import Ink
from unscrawl.inputs.limits import MAX_INK_BYTES
from unscrawl.inputs.sources import only_page
from unscrawl.recognizer import Recognizer
from unscrawl.result import Result
from unscrawl.server.guard import Refusal
from unscrawl.server.mathpix.options import (
    LatexRequest,
    StrokesRequest,
    TextRequest,
    documented,
    parsed,
    upload,
)
from unscrawl.server.mathpix.replies import latex_reply, text_reply
from unscrawl.server.refusals import refusal
from unscrawl.server.work import in_worker

router = APIRouter()


@router.post("/text", openapi_extra=documented(TextRequest, multipart=True))
async def text(request: Request) -> JSONResponse:
    """Read a picture: JSON with a data URI in `src`, or multipart `file` and `options_json`."""
    return await _respond(lambda: _picture(request, TextRequest, text_reply))


@router.post("/latex", openapi_extra=documented(LatexRequest, multipart=True))
async def latex(request: Request) -> JSONResponse:
    """Read a picture, and answer in Mathpix's older form."""
    return await _respond(lambda: _picture(request, LatexRequest, latex_reply))


async def _picture[O: TextRequest](
    request: Request, model: type[O], reply: Callable[[Result, O], dict[str, Any]]
) -> dict[str, Any]:
    file, body = await upload(request)

    def job(recognizer: Recognizer) -> dict[str, Any]:
        options = parsed(model, body)
        if file is not None and options.src:
            raise InputError("a request takes one picture: a file or src")
        page = only_page(_data_uri(options.src) if file is None else file)
        page = page.within(options.region.sides() if options.region else None)
        result = recognizer.read_page(page, replace(recognizer.options, tell_print=True))
        width, height = page.size()
        return reply(result, options) | {"image_width": width, "image_height": height}

    return await in_worker(request, job)


@router.post("/strokes", openapi_extra=documented(StrokesRequest))
async def strokes(request: Request) -> JSONResponse:
    """Read pen strokes."""
    body = await request.body()

    def job(recognizer: Recognizer) -> dict[str, Any]:
        if len(body) > MAX_INK_BYTES:
            raise Refusal(200, "sys_request_too_large", f"over {MAX_INK_BYTES:,} bytes of strokes")
        options = parsed(StrokesRequest, body)
        if not options.strokes:
            raise Refusal(200, "strokes_missing", "the request has no strokes")
        x, y = options.strokes.strokes.x, options.strokes.strokes.y
        if list(map(len, x)) != list(map(len, y)):
            raise Refusal(200, "strokes_syntax_error", "x and y must have the same lengths")
        try:
            ink = Ink(list(zip(*stroke, strict=True)) for stroke in zip(x, y, strict=True))
            region = options.region.sides() if options.region else None
            return text_reply(recognizer.read(ink, region=region), options)
        except InputError as error:
            blank = isinstance(error, NoHandwritingError)
            raise Refusal(
                200, "strokes_no_content" if blank else "strokes_syntax_error", str(error)
            ) from None

    return await _respond(lambda: in_worker(request, job))


async def _respond(answer: Callable[[], Awaitable[dict[str, Any]]]) -> JSONResponse:
    try:
        body = await answer()
    except UnscrawlError as error:
        body = refusal(error).body
    except Refusal as error:
        body = error.body
    return JSONResponse({"request_id": uuid.uuid4().hex, "version": "unscrawl"} | body)


def _data_uri(src: str | None) -> bytes:
    if not src:
        raise Refusal(200, "image_missing", "the request has no src and no file")
    header, _, data = src.partition(",")
    if not header.startswith("data:"):
        raise Refusal(
            200, "image_download_error", "this server never fetches a URL; send a data URI"
        )
    try:
        return base64.b64decode(data)
    except ValueError:
        raise InputError("src is not valid base64") from None
