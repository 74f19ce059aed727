"""Markdown: prose as text, and mathematics between dollar signs."""

import re

from unscrawl.formats import latex
from unscrawl.formats.arrangement import arranged
from unscrawl.formats.prose import spans, stands_alone
from unscrawl.latex.rules import lines_of
from unscrawl.latex.tree import Formula

_MARKUP = re.compile(r"[\\`*_\[\]<>#$|~&]|(?<=:)/")
_STARTS_A_BLOCK = re.compile(r"^(?=[-+=])|^\d+(?=[.)](?: |$))")
_MID_SENTENCE = re.compile(r"(?:[^\W\d_]-?|,|[^$]\$)\Z")
"""A word, a comma, or the end of mathematics in a sentence."""
_GOES_ON = re.compile(r"[^\W\d_](?![a-z]{0,3}\) )")
"""A letter, unless it begins the label of an item."""
# A reader that knows no mathematics must not find a tag or a link in it.
_RISKY = re.compile(r"<(?=\S)|\](?=\()")


def write(formula: Formula) -> str:
    """Each line is a paragraph, unless it goes on with the sentence of the line before."""
    document = ""
    for text in map(_line, lines_of(formula)):
        goes_on = (
            _MID_SENTENCE.search(document[-2:]) and text[:1].islower() and _GOES_ON.match(text)
        )
        document += ("\n" if goes_on else "\n\n") + text
    return document.strip()


def _line(atoms: Formula) -> str:
    line = spans(atoms)
    if stands_alone(line):
        return f"$${_math(atoms, display=True)}$$"
    parts = (_escaped(s) if isinstance(s, str) else f"${_math(s, display=False)}$" for s in line)
    return _STARTS_A_BLOCK.sub(r"\g<0>\\", " ".join("".join(parts).split()))


def _math(atoms: Formula, display: bool) -> str:
    text = _RISKY.sub(r"\g<0> ", latex.write(arranged(atoms, display))).strip()
    # A space before the closing dollar would keep it from closing, and a backslash escape it.
    return text + " {}" if text.endswith("\\") else text


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)
