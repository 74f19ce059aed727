"""A request and its answer for each endpoint, for `/docs`. A test runs them in this order.

`formula.png` and `notes.pdf` show a handwritten x+2. An ellipsis stands for any text.
"""

import json
from typing import Any, NamedTuple

from fastapi import FastAPI

_ADDRESS = "http://127.0.0.1:8000"


class Example(NamedTuple):
    request: str
    """A shell command."""
    answer: Any
    """JSON, or what the command prints."""


def _curl(path: str, options: str = "", body: object = None) -> str:
    options = options if body is None else f"--json '{json.dumps(body)}'"
    return f'curl "{_ADDRESS}{path}" {options}'.strip()


def _symbol(latex: str, box: list[float], position: int) -> dict[str, Any]:
    return {
        "latex": latex,
        "confidence": 0.99,
        "box": box,
        "position": position,
        "alternatives": [],
    }


def _mathpix_text(latex: str) -> dict[str, Any]:
    texts = {"text": rf"\( {latex} \)", "latex_styled": latex}
    confidences = {"confidence": 0.95, "confidence_rate": 0.98}
    return _MATHPIX | texts | confidences | {"is_printed": False, "is_handwritten": True}


_BODY, _PART = "--data-binary @formula.png", "--form file=@formula.png"
_LINES = ["Let $x>0$.", "$$x^2=4$$"]
_STROKES = {
    "x": [[0, 14, 14], [36, 64], [50, 50], [84, 98, 98]],
    "y": [[14, 0, 44], [24, 24], [10, 38], [14, 0, 44]],
}
_MATHPIX = {
    "request_id": "…",
    "version": "unscrawl",
    "auto_rotate_degrees": 0,
    "auto_rotate_confidence": 0,
}
_SIZE = {"image_width": 153, "image_height": 66}
_PDF = {
    "pdf_id": "…",
    "status": "completed",
    "num_pages": 1,
    "num_pages_completed": 1,
    "percent_done": 100.0,
}
_TOKEN = {"app_token": "token_…", "app_token_expires_at": 1799218496163}
_JPEG = "data:image/jpeg;base64,…"
_XML = {"mathml": "<math …</math>", "omml": "<m:oMath …</m:oMath>"}

EXAMPLES = {
    "POST /api/read": Example(
        _curl("/api/read?format=typst", _BODY),
        {
            "latex": "x+2",
            "typst": "x + 2",
            "confidence": 0.95,
            "alternatives": [],
            "symbols": [
                _symbol("x", [9, 22, 40, 52], 0),
                _symbol("+", [62, 19, 89, 47], 1),
                _symbol("2", [110, 10, 145, 56], 2),
            ],
            "lines": [
                {"latex": "x+2", "markdown": "$$x+2$$", "box": [9, 10, 145, 56], "confidence": 0.95}
            ],
            "turn": 0,
            "unread": [],
        },
    ),
    "POST /api/convert": Example(
        _curl("/api/convert", body={"latex": "x^2"}),
        {"latex": "x^{2}", "markdown": "$$x^{2}$$", "typst": "x^2", "asciimath": "x^2"} | _XML,
    ),
    "POST /api/typeset": Example(
        _curl("/api/typeset", body={"lines": ["Let $x$"]}),
        {
            "lines": [{"parts": [{"text": "Let "}, {"mathml": "<math …><mi>x</mi></math>"}]}],
            "formats": {
                "latex": r"\text{Let }x",
                "markdown": "Let $x$",
                "typst": '"Let "x',
                "asciimath": '"Let " x',
            }
            | _XML,
        },
    ),
    "POST /api/export": Example(
        _curl("/api/export", body={"lines": _LINES, "format": "typ"}),
        "Let $x > 0$.\n\n$ x^2 = 4 $\n",
    ),
    "POST /api/pages": Example(
        _curl("/api/pages", _BODY),
        {
            "count": 1,
            "pages": [
                {
                    "page": 1,
                    "box": [0, 0, 153, 66],
                    "size": [153, 66],
                    "picture": _JPEG,
                    "thumbnail": _JPEG,
                }
            ],
        },
    ),
    "POST /api/preview": Example(
        _curl("/api/preview", f"{_BODY} --output grey.png --write-out '%{{content_type}}'"),
        "image/png",
    ),
    "POST /v3/text": Example(_curl("/v3/text", _PART), _mathpix_text("x+2") | _SIZE),
    "POST /v3/latex": Example(
        _curl("/v3/latex", _PART),
        _MATHPIX
        | {
            "latex": "x+2",
            "latex_list": ["x+2"],
            "latex_confidence": 0.95,
            "latex_confidence_rate": 0.98,
            "error": "",
            "position": {"top_left_x": 9, "top_left_y": 10, "width": 136, "height": 46},
            "detection_map": {"is_printed": 0, "is_not_math": 0, "is_blank": 0},
            "detection_list": [],
        }
        | _SIZE,
    ),
    "POST /v3/strokes": Example(
        _curl("/v3/strokes", body={"strokes": {"strokes": _STROKES}}), _mathpix_text("1+1")
    ),
    "POST /v3/pdf": Example(_curl("/v3/pdf", "--form file=@notes.pdf"), {"pdf_id": _PDF["pdf_id"]}),
    "GET /v3/pdf/{pdf_id}": Example(_curl("/v3/pdf/$PDF_ID"), _PDF),
    "GET /v3/converter/{pdf_id}": Example(
        _curl("/v3/converter/$PDF_ID"), {"status": "completed", "conversion_status": {}}
    ),
    "DELETE /v3/pdf/{pdf_id}": Example(
        _curl("/v3/pdf/$PDF_ID", "--request DELETE"), _PDF | {"deleted_at": "…T…+00:00"}
    ),
    "POST /v3/app-tokens": Example(_curl("/v3/app-tokens", body={"expires": 60}), _TOKEN),
    "GET /v3/app-tokens/{app_token}": Example(_curl("/v3/app-tokens/$APP_TOKEN"), _TOKEN),
    "DELETE /v3/app-tokens/{app_token}": Example(
        _curl("/v3/app-tokens/$APP_TOKEN", "--request DELETE"), _TOKEN
    ),
}


def add_examples(app: FastAPI) -> None:
    """Each operation of the OpenAPI document gets its own as `x-example`."""
    plain = app.openapi

    def with_examples() -> dict[str, Any]:
        document = plain()
        for path, operations in document["paths"].items():
            for method, operation in operations.items():
                operation["x-example"] = EXAMPLES[f"{method.upper()} {path}"]._asdict()
        return document

    app.openapi = with_examples  # type: ignore[method-assign]
