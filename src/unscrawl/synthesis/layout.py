"""Laying out a formula tree with real glyphs, as one hand would write it."""

import re

from unscrawl.datasets.glyph import Box, Handwritten
from unscrawl.latex import Atom, Formula
from unscrawl.latex.rules import ruled
from unscrawl.latex.sat import with_marks
from unscrawl.latex.symbols import BRACKETS, FUNCTIONS, OPERATORS
from unscrawl.latex.tree import EMPTY, GAP, MATRIX
from unscrawl.latex.words import is_word, text_of
from unscrawl.synthesis.alphabet import ACCENT_GLYPHS, AXIS, SHAPES, is_division, without_gaps
from unscrawl.synthesis.block import Block
from unscrawl.synthesis.hand import Hand
from unscrawl.synthesis.prose import spaces
from unscrawl.synthesis.shapes import radical, rectangle, turned

_SMALLEST = 0.42
_POINT_AFTER_ZERO = re.compile(r"(?<=(?<![\d.])0)\.(?=\d)")
_BRACES = frozenset((r"\underbrace", r"\overbrace"))


def write(formula: Formula, hand: Hand) -> Handwritten:
    """`formula` as `hand` writes it. The bank must have every symbol."""
    formula = with_marks(formula)
    return Handwritten(without_gaps(formula), _Layout(hand).row(formula, 1.0).glyphs, hand.writer)


class _Layout:
    def __init__(self, hand: Hand) -> None:
        self.hand, self.uniform = hand, hand.rng.uniform

    def row(self, atoms: Formula, size: float) -> Block:
        size, hand = max(size, _SMALLEST), self.hand
        nuclei = [self.nucleus(atom, size) for atom in atoms]
        self.stretch_fences(atoms, nuclei, size)
        self.slant_fractions(atoms, nuclei, size)
        if hand.raises_points:
            self.raise_points(atoms, nuclei, size)
        line, drift, was_spaced = Block(), 0.0, False
        for atom, nucleus, space in zip(atoms, nuclei, spaces(atoms), strict=True):
            spaced = atom.symbol in FUNCTIONS or (
                atom.symbol in SHAPES and SHAPES[atom.symbol].spaced
            )
            gap = hand.gap + hand.operator_gap * (spaced or was_spaced) * size + hand.noise(0.07)
            if space:
                gap = hand.word_gap * self.uniform(0.7, 1.3) + 0.3 * hand.gap
            elif atom.symbol in (".", ",", r"\cdot", r"\frac"):
                gap = max(gap, 0.08)
            elif hand.rng.random() < hand.touching:
                gap = self.uniform(-0.15, 0.03)
            if hand.rng.random() < 0.015:
                gap += self.uniform(0.3, 1.2)
            x = line.width + gap * size if line.glyphs else 0
            line.add(self.scripted(atom, nucleus, size), x, drift)
            drift += hand.noise(0.03) * size
            was_spaced = spaced or atom.symbol == ","
        return line

    def stretch_fences(self, atoms: Formula, nuclei: list[Block], size: float) -> None:
        """Make each bracket about as tall as what it encloses."""
        spans, opened = [], list[int]()
        for position, atom in enumerate(atoms):
            if opened and BRACKETS[atoms[opened[-1]].symbol] == atom.symbol:
                start = opened.pop()
                spans.append(((start, position), nuclei[start + 1 : position]))
            elif atom.symbol in BRACKETS:
                opened.append(position)
        for fences, inside in [*spans, *(((n, n), nuclei[n + 1 : n + 2]) for n in opened)]:
            top = min((block.top for block in inside), default=0.0)
            bottom = max((block.bottom for block in inside), default=0.0)
            if bottom - top < 1.5 * size:
                continue
            shrink = self.uniform(-0.15, 0.45) * size
            for position in fences:
                glyph, box, mark = nuclei[position].glyphs[0]
                upper = top + shrink + self.hand.noise(0.1)
                height = max(bottom - shrink + self.hand.noise(0.1) - upper, box.height)
                if glyph.cutout and height > 1.6 * box.height:
                    glyph = self.hand.penned(atoms[position].symbol)
                width = box.width * min(height / box.height, 4) ** self.uniform(0.2, 0.55)
                nuclei[position] = Block.of(glyph, Box(0, upper, width, height), mark)

    def slant_fractions(self, atoms: Formula, nuclei: list[Block], size: float) -> None:
        """One symbol over another is often written small, with the first raised: ½."""
        for at in range(1, len(atoms) - 1):
            top, slash, bottom = atoms[at - 1 : at + 2]
            outer = (*atoms[max(at - 2, 0) : at - 1], *atoms[at + 2 : at + 3])
            is_simple = {top.symbol, bottom.symbol} <= SHAPES.keys() and not (top.sub or top.sup)
            is_alone = not any(atom.symbol.isdigit() for atom in outer)
            if slash.symbol == "/" and is_simple and is_alone and self.hand.rng.random() < 0.6:
                small, tuck = size * self.uniform(0.5, 0.8), self.uniform(0.1, 0.45) * size
                rise, drop = self.uniform(0.25, 0.55) * size, self.uniform(0, 0.2) * size
                nuclei[at - 1] = Block().add(self.nucleus(top, small), 0, -rise)
                nuclei[at + 1] = Block().add(self.nucleus(bottom, small), -0.7 * tuck, drop)
                nuclei[at - 1].width -= tuck

    def raise_points(self, atoms: Formula, nuclei: list[Block], size: float) -> None:
        """Only after a lone zero, where a raised dot is no product."""
        text = "".join(atom.symbol[:1] or " " for atom in atoms)
        for point in _POINT_AFTER_ZERO.finditer(text):
            at = point.start()
            nuclei[at] = Block().add(nuclei[at], 0, -self.uniform(0.25, 0.5) * size)

    def nucleus(self, atom: Atom, size: float) -> Block:
        if atom.symbol in SHAPES:
            return Block.of(*self.hand.written(atom.symbol, size), atom.mark)
        if atom.symbol == EMPTY:
            return Block(top=-size)
        if atom.symbol == GAP:
            return Block(width=self.uniform(1.2, 6) * size)
        if atom.symbol in FUNCTIONS:
            return self.function(atom, size)
        if is_word(atom.symbol):
            return self.word(atom, size)
        if is_division((atom,)):
            return self.division(atom, size)
        if atom.symbol in ACCENT_GLYPHS:
            return self.accent(atom, size)
        layouts = {r"\frac": self.fraction, r"\sqrt": self.root, MATRIX: self.matrix}
        layouts |= {r"\boxed": self.boxed}
        layouts |= dict.fromkeys((r"\overset", r"\underset"), self.annotated)
        layouts |= dict.fromkeys((r"\xrightarrow", r"\xleftarrow"), self.arrow)
        layouts |= dict.fromkeys(_BRACES, self.braced)
        return layouts[atom.symbol](atom, size)

    def scripted(self, atom: Atom, base: Block, size: float) -> Block:
        if not (atom.sub or atom.sup):
            return base
        hand = self.hand
        small = size * hand.script_size * (1 + hand.noise(0.07))
        sub, sup = self.row(atom.sub, small), self.row(atom.sup, small)
        piled = 1 if atom.symbol in _BRACES else 0.4 if "int" in atom.symbol else 0.8
        if atom.symbol in OPERATORS | _BRACES and hand.rng.random() < piled:
            below = base.bottom + self.uniform(0.08, 0.4) * size - sub.top
            above = base.top - self.uniform(0.08, 0.4) * size - sup.bottom
            return self.centred([(base, 0), (sub, below), (sup, above)])
        x, middle = base.width, (base.top + base.bottom) / 2
        low = min(base.bottom, max(0.15 * size, base.bottom - 0.35 * size))
        below = low + (hand.drop + hand.noise(0.07) - 0.3) * size - sub.top - 0.05 * size
        below = max(below, 0.14 * size - sub.bottom)
        above = base.top + (0.08 - hand.rise + hand.noise(0.08)) * size - sup.bottom
        above = min(above, middle - 0.08 * size - sup.bottom, base.top - 0.1 * size - sup.top)
        if atom.sup[:1] == (Atom(r"\prime"),):
            above += self.uniform(0, 0.2) * size
        if atom.sub and atom.sup:
            above = min(above, below + sub.top - 0.12 * size - sup.bottom)
        elif atom.sup and hand.tuck and base.width < 1.2 * size and len(atom.sup) < 3:
            x -= hand.tuck * base.width
            above = min(above, base.top + (0.2 - 0.4 * hand.tuck) * size - sup.bottom)
        for script, y in ((sub, below), (sup, above)):
            if script.glyphs:
                base.add(script, x + (0.5 * hand.gap + hand.noise(0.07)) * size, y)
        return base

    def centred(self, parts: list[tuple[Block, float]]) -> Block:
        """Blocks over one another, each at its own height."""
        width, stack = max(block.width for block, _ in parts), Block()
        for block, y in parts:
            if block.glyphs:
                share = min(max(0.5 + self.hand.noise(0.15), 0), 1)
                stack.add(block, (width - block.width) * share, y)
        return stack

    def bar(self, symbol: str, width: float, tallest: float, mark: int) -> Block:
        glyph = self.hand.penned(symbol)
        height = min(width / glyph.aspect, tallest)
        return Block.of(glyph, Box(0, -height / 2, width, height), mark)

    def letters(self, text: str, size: float, mark: int) -> Block:
        letters = Block()
        for letter in text:
            x = letters.width + self.uniform(-0.04, 0.16) * size if letters.glyphs else 0
            letters.add(Block.of(*self.hand.written(letter, size), mark), x)
        return letters

    def word(self, atom: Atom, size: float) -> Block:
        """Every word is the same token, so any of the same length will do."""
        hand, text = self.hand, text_of(atom.symbol)
        if not (whole := hand.word(len(text))):
            known = "".join(c for c in text if c in SHAPES and hand.bank.has(c))
            return self.letters(known or "a", size, atom.mark)
        text, glyph = whole
        shapes = [SHAPES[letter] for letter in text if letter in SHAPES] or [SHAPES["a"]]
        top = max(hand.x_height, *(shape.top for shape in shapes)) * size * self.uniform(0.9, 1.2)
        height = top - min(shape.bottom for shape in shapes) * size
        width = height * glyph.aspect * hand.breadth
        if width > (widest := 0.95 * size * len(text)):
            shrink = (widest / width) ** 0.5
            top, height, width = top * shrink, height * shrink, widest
        return Block.of(glyph, Box(0, hand.noise(0.05) - top, width, height), atom.mark)

    def function(self, atom: Atom, size: float) -> Block:
        letters = self.letters(atom.symbol[1:], size, atom.mark)
        if not self.hand.bank.has(atom.symbol) or self.hand.rng.random() < 0.25:
            return letters
        glyph, height = self.hand.glyph(atom.symbol), letters.bottom - letters.top
        width = min(height * glyph.aspect * self.hand.breadth, 3.2 * size)
        return Block.of(glyph, Box(0, letters.top, width, height), atom.mark)

    def fraction(self, atom: Atom, size: float) -> Block:
        upper, lower = (self.row(part, size * self.hand.fraction_size) for part in atom.args)
        width = max(upper.width, lower.width, 0.4 * size) * self.uniform(0.92, 1.1)
        width += self.uniform(0.05, 0.5 + self.hand.gap) * size
        bar = self.bar(r"\frac" if self.hand.bank.has(r"\frac") else "-", width, 0.22, atom.mark)
        axis = (self.hand.noise(0.08) - AXIS) * size
        clear = [(self.hand.clearance + self.uniform(0, 0.18)) * size for _ in range(2)]
        above = axis + bar.top - clear[0] - upper.bottom
        below = axis + bar.bottom + clear[1] - lower.top
        return self.centred([(bar, axis), (upper, above), (lower, below)])

    def root(self, atom: Atom, size: float) -> Block:
        inside = self.row(atom.args[0], size * self.uniform(0.85, 1))
        glyph = self.hand.penned(r"\sqrt")
        top = (
            min(inside.top, -0.5 * size)
            - (0.5 * self.hand.clearance + self.uniform(0.12, 0.38)) * size
        )
        height = inside.bottom + self.uniform(-0.1, 0.25) * size - top
        hook = (
            self.uniform(0.22 if self.hand.cramped else 0.4, 0.72) * size * (height / size) ** 0.5
        )
        clear = (0.4 * self.hand.gap + self.uniform(0, 0.15)) * size
        width = hook + clear + max(inside.width + self.uniform(-0.15, 0.35) * size, 0.3 * size)
        sign = Block.of(
            radical(glyph, hook / width, size / height), Box(0, top, width, height), atom.mark
        )
        sign.add(inside, hook + clear)
        if not atom.degree:
            return sign
        degree = self.row(atom.degree, size * self.uniform(0.42, 0.62))
        raised = Block().add(degree, 0, top + height * self.uniform(0.2, 0.42) - degree.bottom)
        return raised.add(sign, max(degree.width - hook * self.uniform(0.3, 0.65), 0))

    def accent(self, atom: Atom, size: float) -> Block:
        base, symbol = self.row(atom.args[0], size), ACCENT_GLYPHS[atom.symbol]
        if symbol == ".":
            accent = Block()
            for place in range(len(atom.symbol) - len("\\ot")):
                dot = self.bar(".", self.uniform(0.04, 0.1) * size, 0.1, atom.mark)
                accent.add(dot, place * self.uniform(0.22, 0.4) * size)
        else:
            width = max(base.width * self.uniform(0.75, 1.15), 0.45 * size)
            accent = self.bar(symbol, width, self.uniform(0.22, 0.4) * size, atom.mark)
        clear = self.uniform(0.03, 0.38) * size
        if atom.symbol == r"\underline":
            return self.centred([(base, 0), (accent, base.bottom + clear - accent.top)])
        return self.centred([(base, 0), (accent, base.top - clear - accent.bottom)])

    def annotated(self, atom: Atom, size: float) -> Block:
        note, base = (
            self.row(atom.args[0], size * self.hand.script_size),
            self.row(atom.args[1], size),
        )
        clear = self.uniform(0.08, 0.3) * size
        if atom.symbol == r"\overset":
            return self.centred([(base, 0), (note, base.top - clear - note.bottom)])
        return self.centred([(base, 0), (note, base.bottom + clear - note.top)])

    def arrow(self, atom: Atom, size: float) -> Block:
        note = self.row(atom.args[0], size * self.hand.script_size)
        width = max(note.width + self.uniform(0.2, 0.9) * size, size)
        arrow = self.bar(atom.symbol.replace("x", ""), width, 0.5 * size, atom.mark)
        above = -AXIS * size - self.uniform(0.15, 0.4) * size - note.bottom
        return self.centred([(arrow, -AXIS * size), (note, above)])

    def braced(self, atom: Atom, size: float) -> Block:
        base, under = self.row(atom.args[0], size), atom.symbol == r"\underbrace"
        width, height = base.width * self.uniform(0.85, 1.1), self.uniform(0.25, 0.55) * size
        glyph = turned(self.hand.penned(r"\{"), tip_down=under)
        clear = self.uniform(0.05, 0.3) * size
        y = base.bottom + clear if under else base.top - clear - height
        return self.centred([(base, 0), (Block.of(glyph, Box(0, 0, width, height), atom.mark), y)])

    def boxed(self, atom: Atom, size: float) -> Block:
        inside = self.row(atom.args[0], size)
        left, top, right, bottom = (self.uniform(0.12, 0.7) * size for _ in range(4))
        width, height = left + inside.width + right, top + inside.bottom - inside.top + bottom
        glyph = rectangle(width, height, self.hand.rng)
        return Block.of(glyph, Box(0, inside.top - top, width, height), atom.mark).add(inside, left)

    def division(self, atom: Atom, size: float) -> Block:
        """The bracket of a long division, whose bar runs on from its top."""
        bracket, inside = atom.args[0][0], self.row(atom.args[0][1:], size)
        top, hook = inside.top - self.uniform(0.15, 0.4) * size, self.uniform(0.15, 0.4) * size
        box = Box(0, top, hook, inside.bottom + self.uniform(0, 0.3) * size - top)
        sign = Block.of(self.hand.penned(")"), box, bracket.mark).add(inside, hook + 0.2 * size)
        return sign.add(self.bar("-", sign.width + 0.2 * size, 0.1, atom.mark), 0, top)

    def matrix(self, atom: Atom, size: float) -> Block:
        hand, (cells, above, before) = self.hand, ruled(atom)
        rows = [[self.row(cell, size) for cell in row] for row in cells]
        columns = range(max(map(len, rows)))
        widths = [max(row[n].width for row in rows if n < len(row)) for n in columns]
        gap = self.uniform(0.6, 1.7) * size
        if len(widths) == 2 and widths[1] > 2.5 * size and hand.rng.random() < 0.5:
            gap *= self.uniform(1.5, 4)  # The conditions of cases often stand well off.
        starts = [sum(widths[:n]) + n * gap for n in columns]
        leading = hand.clearance + self.uniform(0.1, (0.4 if hand.cramped else 0.8) + hand.gap)
        narrow = len(widths) > 1 or widths[0] < 3 * size
        align = hand.rng.choices([0, 0.5, 1], [3, 5, 2] if narrow else [14, 1, 0])[0]
        if (above and not before) or any(is_division(cell) for row in cells for cell in row):
            align = 1
        grid = Block()
        for number, row in enumerate(rows):
            if number in above:
                rule = self.bar("-", starts[-1] + widths[-1] + 0.3, 0.15, above[number].mark)
                grid.add(rule, 0, grid.bottom + self.uniform(0.1, 0.4) * size - rule.top)
            line = Block()
            for n, cell in enumerate(row):
                x = starts[n] + align * (widths[n] - cell.width)
                line.add(cell, x + abs(hand.noise(0.2)), hand.noise(0.06))
            grid.add(line, 0, grid.bottom + leading * size * self.uniform(0.7, 1.3) - line.top)
        for n, rule_atom in before.items():
            box = Box(0, grid.top - 0.1, self.uniform(0.02, 0.15), grid.bottom - grid.top + 0.2)
            rule = Block.of(turned(hand.penned("-")), box, rule_atom.mark)
            grid.add(rule, starts[n] - gap * self.uniform(0.3, 0.5))
        return Block().add(grid, 0, -AXIS * size - (grid.top + grid.bottom) / 2)
