"""A LaTeX article."""

from unscrawl.formats import latex
from unscrawl.formats.arrangement import arranged
from unscrawl.formats.prose import Span, stands_alone
from unscrawl.server.document.lines import Line
from unscrawl.server.document.md import paragraphs

_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\`{}"}
)
_PACKAGES = {r"\cancel": "cancel", r"\mathscr": "mathrsfs"}
"""Loaded only for these commands, since a small installation of TeX lacks them."""


def write(lines: list[Line]) -> bytes:
    body = "\n\n".join(map(_paragraph, paragraphs(lines)))
    packages = ["amsmath", "amssymb", *(name for use, name in _PACKAGES.items() if use in body)]
    parts = [
        r"\documentclass{article}",
        rf"\usepackage{{{','.join(packages)}}}",
        r"\setlength{\parindent}{0pt}",
        r"\setlength{\parskip}{\medskipamount}",
        r"\begin{document}",
        f"\n{body}\n",
        "\\end{document}\n",
    ]
    return "\n".join(parts).encode()


def _paragraph(spans: list[Span]) -> str:
    display = stands_alone(spans)

    def written(span: Span) -> str:
        if isinstance(span, str):
            return span.translate(_ESCAPES)
        formula = latex.write(arranged(span, display))
        return rf"\[{formula}\]" if display else rf"\({formula}\)"

    return "".join(map(written, spans))
