"""One page of an upload, read as `/api/read` is asked to."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from unscrawl.errors import LatexError
from unscrawl.formats import FORMATS, to_mathml
from unscrawl.inputs.sources import Page
from unscrawl.latex import Formula
from unscrawl.latex.characters import characters
from unscrawl.latex.typed import typed
from unscrawl.result import Alternative, Box, Result, Symbol, mapped_box


class ReadLine(BaseModel):
    latex: str
    markdown: str
    box: Box
    confidence: float


class Reading(BaseModel):
    latex: str
    confidence: float
    alternatives: list[Alternative]
    symbols: list[Symbol]
    lines: list[ReadLine]
    turn: int
    unread: list[Box]
    formats: dict[str, str] = Field({}, description="With `details`: the answer in each format.")
    drafts: list[str] = Field([], description="With `details`: MathML of each step of decoding.")
    characters: dict[str, str] = Field({}, description="With `details`: how each symbol is shown.")


class Readings(BaseModel):
    pages: list[dict[str, Any]] = Field(
        description="With `pages`: for each, its number as `page`, and its reading or its error."
    )


def possible_formats(formula: Formula) -> dict[str, str]:
    """Every format that can hold the formula."""
    texts = {}
    for name, write in FORMATS.items():
        with suppress(LatexError):
            texts[name] = write(formula)
    return texts


def details_of(result: Result) -> dict[str, Any]:
    """What the page shows beside the answer."""
    drafts, shown = [], {}
    with suppress(LatexError):
        drafts = [to_mathml(typed(draft)) for draft in result.drafts]
    offered = {other.latex for s in result.symbols for other in s.alternatives}
    for symbol in {s.latex for s in result.symbols} | offered:
        with suppress(LatexError):
            shown[symbol] = characters(symbol)
    return {"formats": possible_formats(result.formula), "drafts": drafts, "characters": shown}


def read_turned(page: Page, degrees: int, read: Callable[[np.ndarray], Result]) -> Result:
    """Turn the page clockwise by quarters and read it. Boxes stay in its own coordinates."""
    turned, to_source = page.turned(degrees // 90)
    grey, frame, _ = turned.picture(np.inf)
    result = read(grey)
    unturned = partial(mapped_box, to_source @ np.linalg.inv(frame.matrix()))
    return replace(
        result,
        symbols=tuple(replace(symbol, box=unturned(symbol.box)) for symbol in result.symbols),
        lines=tuple(replace(line, box=unturned(line.box)) for line in result.lines),
        unread=tuple(map(unturned, result.unread)),
        turn=(result.turn + degrees) % 360,
    )
