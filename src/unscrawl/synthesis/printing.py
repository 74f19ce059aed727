"""Formulas in print. Typst sets each symbol in a colour of its own, which marks its ink."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import typst
from PIL import Image

from unscrawl.datasets.glyph import Handwritten
from unscrawl.errors import InputError, OptionError
from unscrawl.formats.typst import CALLS
from unscrawl.latex import Atom, Formula
from unscrawl.latex.characters import characters
from unscrawl.latex.rules import ruled
from unscrawl.latex.sat import with_marks
from unscrawl.latex.symbols import BRACKETS, FUNCTIONS, OPERATORS
from unscrawl.latex.tree import EMPTY, GAP, MATRIX
from unscrawl.latex.words import is_word, text_of
from unscrawl.rendering.typeface import font_file
from unscrawl.synthesis.alphabet import is_division, without_gaps
from unscrawl.synthesis.prose import spaces
from unscrawl.synthesis.scrapbook import cut_apart
from unscrawl.synthesis.scripts import foreign_prose, foreign_word, is_foreign

TYPEFACES = ("New Computer Modern Math", "STIX Two Math", "Libertinus Serif")
"""Those that need no installing."""
_EM = 48
_SMALL_GREEK = re.compile("[\u03b1-\u03b4\u03b6-\u03c1\u03c3\u03c4\u03c7-\u03c9]")
"""Without epsilon and phi, whose shape in a text typeface may be either variant."""
_LEVELS = 16
# Scattered, so that where two colours blend they seldom make a third.
_PALETTE = np.random.default_rng(0).permutation(_LEVELS**3)[:500]
_OWNERS = np.zeros(_LEVELS**3, np.uint16)
_OWNERS[_PALETTE] = np.arange(1, len(_PALETTE) + 1)


@cache
def _typst() -> tuple[typst.Compiler, frozenset[str]]:
    fonts = typst.Fonts(font_paths=[Path(font_file()).parent])
    return typst.Compiler(font_paths=fonts), frozenset(fonts.families())


class Press:
    def __init__(self, typefaces: Sequence[str]) -> None:
        """Families with Math in their name set formulas. The others set words, and some letters."""
        for missing in set(typefaces) - _typst()[1]:
            raise OptionError(f"the typeface {missing} is not installed")
        self.math = [name for name in typefaces if "Math" in name]
        self.foreign = list(filter(is_foreign, typefaces))
        self.text = [name for name in typefaces if name not in self.math + self.foreign]
        if not self.math:
            raise OptionError("typefaces must name one with Math in its name")

    def printed(self, formula: Formula, rng: Random, foreign: float = 0.0) -> Handwritten:
        """`foreign` is the chance that its words are replaced by some in another script."""
        formula, math = with_marks(formula), rng.choice(self.math)
        setter = _Setter(math, self.text, rng)
        if rng.random() < foreign:
            setter.words = rng.choice([*self.foreign, *rng.choices(self.text or [math], k=3)])
            setter.prose = foreign_prose(setter.words, rng)
        body = setter.row(formula)
        source = f"""#set page(width: auto, height: auto, margin: {_EM}pt, fill: none)
#set text(size: {_EM}pt)
#show math.equation: set text(font: "{math}", weight: {rng.choice([400, 450])})
#set math.mat(delim: none, column-gap: {rng.uniform(0.8, 1.3)}em)
#set math.mat(row-gap: {rng.uniform(0.3, 0.7)}em)
$ {body if rng.random() < 0.85 else f"inline({body})"} $"""
        try:
            png = _typst()[0].compile(source.encode(), format="png", ppi=72)
        except typst.TypstError as error:
            raise InputError(f"cannot be set in type ({error})") from None
        assert isinstance(png, bytes)
        pixels = np.asarray(Image.open(io.BytesIO(png)))
        ink = np.ascontiguousarray(pixels[..., 3])
        owners, inked = np.zeros(ink.shape, np.uint16), ink > 0
        owners[inked] = _OWNERS[pixels[inked, :3] // _LEVELS @ (_LEVELS**2, _LEVELS, 1)]
        if not (written := cut_apart(ink, owners, without_gaps(formula), 0.66 * _EM)):
            raise InputError("the typeface lacks a symbol")
        return replace(written, printed=True)


def _escaped(text: str) -> str:
    return "".join(rf"\u{{{ord(character):x}}}" for character in text)


class _Setter:
    """Typst's mathematics for one formula, in one random style."""

    def __init__(self, math: str, text: list[str], rng: Random) -> None:
        self.rng = rng
        self.text = rng.choice([math, *text]) if rng.random() < 0.6 else math
        self.letters_as_text = self.text != math and rng.random() < 0.6
        self.upright = rng.random() < 0.25
        self.bold = rng.choices([0, 0.25, 1], [16, 3, 1])[0]
        self.roman = rng.choices([0, 0.3], [3, 1])[0]
        self.grows, self.salt = rng.random() < 0.75, rng.random()
        self.words, self.prose = self.text, ""
        """The typeface of its words, and any foreign letters to make them of."""

    def colour(self, atom: Atom) -> str:
        return f'rgb("#{"".join(f"{digit}8" for digit in f"{_PALETTE[atom.mark]:03x}")}")'

    def inked(self, atom: Atom, content: str) -> str:
        return f"text(fill: #{self.colour(atom)}, {content})"

    def row(self, atoms: Formula) -> str:
        parts, opened = list[str](), list[tuple[int, str]]()
        for n, (atom, space) in enumerate(zip(atoms, spaces(atoms), strict=True)):
            part = self.nucleus(atom)
            holds_matrix = any(a.symbol == MATRIX for a in atoms[n + 1 : n + 2])
            if opened and BRACKETS[opened[-1][1]] == atom.symbol:
                start = opened.pop()[0]
                part = f"lr({''.join(parts[start:])}{part})"
                del parts[start:]
            elif (
                atom == Atom(atom.symbol)
                and atom.symbol in BRACKETS
                and (self.grows or holds_matrix)
            ):
                opened.append((len(parts) + space, atom.symbol))
            parts += [f"#h({self.rng.uniform(0.25, 0.4)}em)"] * space + [self.scripted(atom, part)]
        for start, _ in opened[::-1]:  # The brace of a system.
            parts[start : start + 2] = [f"lr({''.join(parts[start : start + 2])})"]
        return "".join(parts) or '""'

    def scripted(self, atom: Atom, base: str) -> str:
        scripts = [f"{at}: {self.row(s)}" for at, s in (("b", atom.sub), ("t", atom.sup)) if s]
        if "brace" in atom.symbol:
            base = f"limits({base})"
        return f"attach({base}, {', '.join(scripts)})" if scripts else base

    def nucleus(self, atom: Atom) -> str:
        symbol, args = atom.symbol, [self.row(argument) for argument in atom.args]
        if symbol in (EMPTY, GAP):
            return '""' if symbol == EMPTY else f"#h({self.rng.uniform(1, 6)}em)"
        if symbol == MATRIX:
            return self.matrix(atom)
        if symbol in (r"\overset", r"\underset"):
            return f"attach(limits({args[1]}), {'t' if 'over' in symbol else 'b'}: {args[0]})"
        if symbol == r"\boxed":
            box = f"stroke: 0.05em + {self.colour(atom)}, inset: 0.35em"
            return f"#rect({box}, $display({args[0]})$)"
        if symbol in (r"\xrightarrow", r"\xleftarrow"):
            arrow = f"stretch(arrow.{symbol[2]}, size: #(100% + 0.6em))"
            return self.inked(atom, f"attach({arrow}, t: {args[0]})")
        if atom.degree:
            return self.inked(atom, f"root({self.row(atom.degree)}, {args[0]})")
        if args:
            short = symbol == r"\bar" and len(atom.args[0]) == 1 and self.salt < 0.6
            return self.inked(atom, f"{'macron' if short else CALLS[symbol]}({', '.join(args)})")
        return self.symbol(atom)

    def symbol(self, atom: Atom) -> str:
        symbol = atom.symbol
        draw = Random(f"{symbol}{self.salt}").random()
        bold, roman = draw < self.bold, draw > 1 - self.roman
        typeface = self.words if is_word(symbol) else self.text
        font = f'font: "{typeface}", fill: {self.colour(atom)}, weight: {400 + 300 * bold}'
        if is_word(symbol):
            text = text_of(symbol)
            text = foreign_word(self.prose, len(text), self.rng) if self.prose else text
            return f'#text({font}, "{_escaped(text)}")'
        if symbol in FUNCTIONS:
            return f'op(#text({font}, "{symbol[1:]}"), limits: #{str(symbol in OPERATORS).lower()})'
        if symbol.isalnum() and self.letters_as_text:
            style = "italic" if symbol.isalpha() and not self.upright else "normal"
            return f'#box(text({font}, style: "{style}", top-edge: "bounds", "{symbol}"))'
        glyph = _escaped(characters(symbol))
        if self.letters_as_text and self.salt > 0.5 and _SMALL_GREEK.fullmatch(characters(symbol)):
            return f'#box(text({font}, style: "italic", top-edge: "bounds", "{glyph}"))'
        if bold and characters(symbol).isalnum():
            glyph = f"bold(upright({glyph}))" if self.salt < 0.6 else f"bold({glyph})"
        elif (symbol in "de" and self.upright) or (symbol.isalpha() and roman):
            glyph = f"upright({glyph})"
        return self.inked(atom, glyph)

    def matrix(self, atom: Atom) -> str:
        cells, above, before = ruled(atom)
        rules = [
            *(("hline", *rule) for rule in above.items()),
            *(("vline", *rule) for rule in before.items()),
        ]
        if len(rules) > 1 or any(not 0 < at < len(cells) for at in above):
            raise InputError("Typst draws all the rules of an array in one colour")
        options = [
            f"augment: #({k}: {at}, stroke: 0.04em + {self.colour(r)})" for k, at, r in rules
        ]
        if above or any(is_division(cell) for row in cells for cell in row):
            options.append("align: #right")
        elif self.salt < 0.3 or max(len(cell) for row in cells for cell in row) > 4:
            options.append("align: #left")
        rows = " ; ".join(", ".join(map(self.row, row)) for row in cells)
        return f"mat({''.join(f'{option}, ' for option in options)}{rows})"
