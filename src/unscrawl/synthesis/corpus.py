"""Formulas to write: lines of a text file, cut down and varied so that none is learnt by heart."""

import gzip
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from random import Random
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits

from unscrawl.errors import DatasetError, LatexError
from unscrawl.latex import Atom, Formula, transcribed
from unscrawl.latex.rules import HLINE, VLINE
from unscrawl.latex.sat import STRUCTURE
from unscrawl.latex.symbols import BRACKETS, CROHME, FENCES, FUNCTIONS, OPERATORS, names
from unscrawl.latex.tree import GAP, stacked, walk
from unscrawl.latex.words import WORD, is_word
from unscrawl.synthesis.alphabet import (
    ACCENT_GLYPHS,
    LOOK_ALIKES,
    ONLY_IN_PRINT,
    SHAPES,
    STRETCHED_GLYPHS,
)
from unscrawl.synthesis.glyph_bank import GlyphBank

_ALSO_LETTERS = names(r"\lg \sup \inf \dim \ker \deg \arg \gcd \csc")
_SPELT = re.compile(
    r"(?<![\\a-zA-Z])("
    + "|".join(
        " ".join(w[1:])
        for w in sorted(FUNCTIONS, key=lambda w: (-len(w), w))
        if w not in _ALSO_LETTERS
    )
    + r")(?= )"
)
_BREAKS = names(r"= + - , < > \leq \geq \equiv \approx \rightarrow \Rightarrow \times \sim ; \pm")
_COMMON_LETTERS = sorted(CROHME & set(ascii_lowercase))
_KINDS = (
    digits,
    ascii_lowercase,
    ascii_uppercase,
    sorted(names(r"\alpha \beta \gamma \theta \lambda \mu \phi \pi \sigma")),
    sorted(names(r"+ - \pm \times \div")),
    sorted(names(r"= \neq \leq \geq < > \in")),
    sorted(names(r"\sin \cos \tan \log")),
)
_KIND_OF = {symbol: kind for kind in _KINDS for symbol in kind}


def read_lines(path: Path) -> list[str]:
    """The formulas of a text file, one a line, gzipped if its name says so."""
    try:
        data = path.read_bytes()
        text = (gzip.decompress(data) if path.suffix == ".gz" else data).decode("utf-8-sig")
    except (OSError, EOFError, ValueError) as error:
        raise DatasetError(f"{path}: not a readable list of formulas ({error})") from None
    lines = list(filter(str.strip, text.splitlines()))
    if not lines:
        raise DatasetError(f"{path}: holds no formulas")
    return lines


def size(formula: Formula) -> int:
    return sum(1 for _ in walk(formula))


def excerpt(formula: Formula, most: int, rng: Random) -> Formula:
    """A run of about `most` atoms at most, cut at operators outside brackets where it can be."""
    sizes = [size((atom,)) for atom in formula]
    if sum(sizes) <= most:
        return formula
    starts, depth = [0], 0
    for position, atom in enumerate(formula):
        depth += (atom.symbol in ("(", "[", r"\{")) - (atom.symbol in (")", "]", r"\}"))
        if depth <= 0 and atom.symbol in _BREAKS and 0 < position < len(formula) - 1:
            starts.append(position + 1)
    ends = [start - 1 for start in starts[1:]] + [len(formula)]
    first = rng.randrange(len(starts)) if rng.random() < 0.6 else 0
    fitting = [end for end in ends[first:] if sum(sizes[starts[first] : end]) <= most]
    run = formula[starts[first] : fitting[-1] if fitting else ends[first]] or formula
    rows = (row for atom in run for row in atom.children())
    inner = [row for row in rows if len(row) > 2 and row[0].symbol not in (HLINE, VLINE)]
    if size(run) > 1.5 * most and inner:
        return excerpt(rng.choice(inner), most, rng)
    return run


def renamed(formula: Formula, rename: Callable[[str], str]) -> Formula:
    """`formula` with `rename` applied to every symbol."""

    def change(row: Formula) -> Formula:
        return tuple(atom.rebuilt(change, rename(atom.symbol)) for atom in row)

    return change(formula)


@lru_cache(maxsize=1 << 17)
def parsed(line: str, printed: bool = False) -> Formula:
    """The line in the synthesiser's alphabet, or nothing if it does not parse."""
    try:
        formula = transcribed(_SPELT.sub(lambda m: "\\" + m[0].replace(" ", ""), line + " "))
    except LatexError:
        return ()
    return renamed(formula, lambda s: s if printed and s in ONLY_IN_PRINT else _look_alike(s))


class Variation:
    """Random changes that leave a formula plausible, and writable with one bank of glyphs."""

    def __init__(self, bank: GlyphBank) -> None:
        self.bank, self.peers = bank, bank.peers()
        self.plain = sorted(self.peers)
        words = {word for word in FUNCTIONS if all(map(bank.has, word[1:]))}
        accents = {accent for accent, glyph in ACCENT_GLYPHS.items() if bank.has(glyph)}
        stretched = {symbol for symbol, glyph in STRETCHED_GLYPHS.items() if bank.has(glyph)}
        self.writable = {*STRUCTURE, *self.plain, *words, *accents, *stretched}
        self.writable |= {WORD} if bank.has("a") else set()
        scarce = {symbol for symbol in self.plain if len(bank.own(symbol)) < 150}
        unpaired = {s for pair in BRACKETS.items() for s in pair if not self.writable >= set(pair)}
        self.rare = sorted((scarce | words - CROHME | accents) - unpaired)

    def can_write(self, formula: Formula, printed: bool = False) -> bool:
        atoms = [atom for atom in walk(formula) if atom.symbol != GAP]
        symbols = {WORD if is_word(atom.symbol) else atom.symbol for atom in atoms}
        return (
            any(symbol in SHAPES or symbol == WORD for symbol in symbols)
            and symbols - self.writable <= set(ONLY_IN_PRINT if printed else ())
            and all(all(atom.args) for atom in atoms)
        )

    def varied(self, formula: Formula, rng: Random, share: float, same_shape: bool) -> Formula:
        """Replace that share of the symbols, throughout, by others of their kind."""
        chosen: dict[str, str] = {}

        def rename(symbol: str) -> str:
            if symbol not in chosen or symbol in digits:
                options = [symbol]
                if rng.random() < share:
                    options = [s for s in _KIND_OF.get(symbol, ()) if s in self.writable]
                    if same_shape:
                        options = [s for s in options if s in self.peers.get(symbol, ())]
                chosen[symbol] = rng.choice(options or [symbol])
            return chosen[symbol]

        return renamed(formula, rename)

    def with_rare(self, formula: Formula, rng: Random, wanted: Sequence[str] = ()) -> Formula:
        """Bring in symbols that the text seldom has, each where one of its sort might stand."""
        for rare in wanted or rng.sample(self.rare, min(5, len(self.rare))):
            present = sorted({atom.symbol for atom in walk(formula)} & self.peers.keys())
            role = _role(rare) if rare in SHAPES else "letter"
            hosts = [symbol for symbol in present if _role(symbol) == role]
            if rare in FENCES - {r"\parallel"}:
                left, right = next(pair for pair in BRACKETS.items() if rare in pair)
                end = rng.randint(1, len(formula))
                start = rng.randrange(max(end - 4, 0), end)
                inside = (Atom(left), *formula[start:end], Atom(right))
                formula = (*formula[:start], *inside, *formula[end:])
            elif rare in SHAPES and role in ("operator", "other"):
                at = rng.choice([0, len(formula) - 1, rng.randrange(len(formula))])
                formula = (*formula[:at], Atom(rare), *formula[at:])
            elif hosts:
                formula = _brought_in(formula, rare, rng.choice(hosts))
        return formula

    def with_rare_print(self, formula: Formula, rng: Random) -> Formula:
        """Bring in symbols that only print has, each for a common one that looks like it."""
        present = {atom.symbol for atom in walk(formula)}
        fitting = [symbol for symbol, host in ONLY_IN_PRINT.items() if host in present]
        chosen = {ONLY_IN_PRINT[s]: s for s in rng.sample(fitting, min(2, len(fitting)))}
        return renamed(formula, lambda symbol: chosen.get(symbol, symbol))

    def in_common_symbols(self, formula: Formula, rng: Random) -> Formula:
        """Replace rare letters by those that many people wrote for the bank."""
        rare = sorted(
            {atom.symbol for atom in walk(formula)} & set(self.rare) - CROHME & SHAPES.keys()
        )
        letters = [letter for letter in _COMMON_LETTERS if letter in self.writable]
        chosen = {s: rng.choice(letters) for s in rare if letters and _role(s) == "letter"}
        return renamed(formula, lambda symbol: chosen.get(symbol, symbol))

    def as_lines(self, lines: list[Formula], rng: Random) -> Formula:
        """Plain lines, or a system of equations behind a brace, perhaps numbered."""
        numbers = [rf"\textcircled{{{n + 1}}}" for n in range(len(lines))]
        if rng.random() < 0.2 and self.writable.issuperset(numbers):
            lines = [(*line, Atom(number)) for line, number in zip(lines, numbers, strict=True)]
        braced = rng.random() < 0.7 and r"\{" in self.writable
        return (Atom(r"\{"),) * braced + stacked(lines)


def _brought_in(formula: Formula, symbol: str, host: str) -> Formula:
    """Put an accent over `host`, a function before it, or anything else in its place."""
    row: list[Atom] = []
    for atom in formula:
        atom = atom.rebuilt(lambda inner: _brought_in(inner, symbol, host))
        if atom.symbol != host:
            row.append(atom)
        elif symbol in FUNCTIONS:
            row += [Atom(symbol), atom]
        else:
            args = ((Atom(host),),) if symbol in ACCENT_GLYPHS else ()
            row.append(Atom(symbol, args, sub=atom.sub, sup=atom.sup))
    return tuple(row)


def _look_alike(symbol: str) -> str:
    if symbol not in SHAPES and symbol.startswith((r"\mathcal{", r"\mathbb{", r"\mathfrak{")):
        return symbol[-2]
    return LOOK_ALIKES.get(symbol, symbol)


def _role(symbol: str) -> str:
    shape = SHAPES[symbol]
    if symbol in OPERATORS:
        return "operator"
    if shape.spaced or symbol in (r"\parallel", r"\perp", r"\setminus"):
        return "relation"
    if symbol in ascii_letters or (len(symbol) > 2 and shape.widest > 0.9):
        return "letter"
    return "digit" if symbol in digits else "other"
