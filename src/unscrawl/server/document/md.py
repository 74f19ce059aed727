"""Markdown, written as a reading's is: whatever Markdown or HTML would act on is escaped."""

from unscrawl.formats import FORMATS
from unscrawl.formats.prose import Span
from unscrawl.latex import Atom, Formula
from unscrawl.latex.tree import EMPTY, stacked
from unscrawl.server.document.lines import Line, as_word, parsed

_NO_SPACE = "\0"
"""The writer puts a space before each formula. This marks those that were not typed."""


def write(lines: list[Line]) -> bytes:
    return f"{_text(lines)}\n".encode()


def paragraphs(lines: list[Line]) -> list[list[Span]]:
    """Those of the Markdown, in which lines that go on with a sentence are joined."""
    return [parsed(paragraph).spans for paragraph in _text(lines).split("\n\n") if paragraph]


def _text(lines: list[Line]) -> str:
    rows = [_row(line.spans) for line in lines]
    return FORMATS["markdown"](stacked(rows)).replace(f"{_NO_SPACE} ", "") if rows else ""


def _row(spans: list[Span]) -> Formula:
    """A formula goes in a group, so that no word of its own is taken for prose."""
    return tuple(
        as_word(span + _NO_SPACE * (n < len(spans)))
        if isinstance(span, str)
        else Atom(EMPTY, (span,))
        for n, span in enumerate(spans, 1)
    )
