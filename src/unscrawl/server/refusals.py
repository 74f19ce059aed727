"""Every kind of error, as an answer in the one form."""

from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from unscrawl.errors import (
    InputError,
    LatexError,
    LimitError,
    NoHandwritingError,
    OptionError,
    UnscrawlError,
)
from unscrawl.server.guard import Refusal

_ERRORS: dict[type[UnscrawlError], tuple[int, str]] = {
    NoHandwritingError: (422, "image_no_content"),
    LimitError: (413, "image_max_size"),
    InputError: (400, "image_decode_error"),
    LatexError: (400, "math_syntax"),
    UnscrawlError: (400, "opts_value_out_of_range"),
}


def refusal(error: UnscrawlError) -> Refusal:
    status, code = next(found for kind, found in _ERRORS.items() if isinstance(error, kind))
    return Refusal(status, code, str(error))


def first_mistake(errors: Any) -> str:
    """One line from pydantic's list of validation errors."""
    return f"{'.'.join(map(str, errors[0]['loc'])) or 'request'}: {errors[0]['msg']}"


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(UnscrawlError)
    async def ours(_: Request, error: UnscrawlError) -> Response:
        return refusal(error).response()

    @app.exception_handler(Refusal)
    async def refused(_: Request, error: Refusal) -> Response:
        return error.response()

    @app.exception_handler(HTTPException)
    async def unknown(_: Request, error: HTTPException) -> Response:
        status = HTTPStatus(error.status_code)
        response = Refusal(status, f"http_{status.name.lower()}", error.detail).response()
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        return refusal(OptionError(first_mistake(error.errors()))).response()
