"""Lines of Markdown as a browser can show them."""

from pydantic import BaseModel, Field

from unscrawl.formats import to_mathml
from unscrawl.latex import Formula
from unscrawl.latex.tree import stacked
from unscrawl.server.document import md
from unscrawl.server.document.lines import Line, as_word, parsed
from unscrawl.server.readings import possible_formats

_NOT_IN_LATEX_WORDS = frozenset("\\^~")


class Part(BaseModel):
    text: str | None = None
    mathml: str | None = None


class TypesetLine(BaseModel):
    parts: list[Part]
    error: str | None = None


class Typeset(BaseModel):
    lines: list[TypesetLine] = Field(
        description="Each has `parts`, which are `text` or `mathml`. "
        "A formula with a mistake stays text, and its line has an `error`."
    )
    formats: dict[str, str] = Field(
        description="All the lines as one formula, in each format that can hold them."
    )


def typeset_lines(texts: list[str]) -> Typeset:
    lines = list(map(parsed, texts))
    formats = _formats([line for line in lines if line.spans])
    return Typeset(lines=list(map(_typeset, lines)), formats=formats)


def _typeset(line: Line) -> TypesetLine:
    parts = [Part(text=s) if isinstance(s, str) else Part(mathml=to_mathml(s)) for s in line.spans]
    return TypesetLine(parts=parts, error=line.error or None)


def _formats(lines: list[Line]) -> dict[str, str]:
    if not lines:
        return {}
    rows = list(map(_row, lines))
    formats = possible_formats(stacked(rows) if len(rows) > 1 else rows[0])
    prose = (span for line in lines for span in line.spans if isinstance(span, str))
    if any(map(_NOT_IN_LATEX_WORDS.intersection, prose)):
        formats.pop("latex", None)
    return formats | {"markdown": md.write(lines).decode().strip()}


def _row(line: Line) -> Formula:
    return tuple(a for s in line.spans for a in ((as_word(s),) if isinstance(s, str) else s))
