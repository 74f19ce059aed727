"""A Typst document."""

import re

from unscrawl.formats import FORMATS
from unscrawl.formats.prose import Span, stands_alone
from unscrawl.server.document.lines import Line
from unscrawl.server.document.md import paragraphs

# Markup, comments and links; shorthands for dashes; and what starts a heading or a list.
_MARKUP = re.compile(r"[\\#$*_`<>@\[\]~/]|-(?=[-?])|^[-+=]|(?<=\d)\.(?= |$)")


def write(lines: list[Line]) -> bytes:
    return ("\n\n".join(map(_paragraph, paragraphs(lines))) + "\n").encode()


def _paragraph(spans: list[Span]) -> str:
    edge = " " * stands_alone(spans)
    return "".join(
        _MARKUP.sub(r"\\\g<0>", span)
        if isinstance(span, str)
        else f"${edge}{FORMATS['typst'](span)}{edge}$"
        for span in spans
    )
