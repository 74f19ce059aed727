from itertools import islice
from random import Random

import numpy as np
import pytest
from handwriting import glyph_bank, glyph_file

from unscrawl.datasets.glyph import glyph_from
from unscrawl.inputs.writing import Preprocessing
from unscrawl.latex import from_latex
from unscrawl.latex.grammar import obeys
from unscrawl.latex.tree import walk
from unscrawl.synthesis.allographs import FORMS, penned
from unscrawl.synthesis.composer import Composer
from unscrawl.synthesis.examples import drawn_example
from unscrawl.synthesis.hand import FEW_GLYPHS, Hand
from unscrawl.synthesis.layout import write
from unscrawl.synthesis.sources import Source
from unscrawl.synthesis.stream import Mixture


def middles(written):
    boxes = {placed.mark: placed.box for placed in written.glyphs}
    return {
        atom.symbol: np.add(boxes[atom.mark][:2], np.divide(boxes[atom.mark][2:], 2))
        for atom in walk(written.formula)
    }


@pytest.mark.parametrize("seed", range(20))
def test_layout_puts_things_where_they_belong(bank, seed):
    at = middles(write(from_latex(r"x_a^2+\frac{3}{4}"), Hand(bank, Random(seed))))
    assert at["2"][1] < at["x"][1] < at["a"][1]
    assert at["3"][1] < at[r"\frac"][1] < at["4"][1]
    assert at["x"][0] < at["2"][0] < at["+"][0] < at[r"\frac"][0]


@pytest.mark.parametrize(("latex", "raised"), [("0.4", True), ("20.4", False), ("3.4", False)])
def test_a_point_is_raised_only_where_it_could_be_no_product(tmp_path, latex, raised):
    bank, heights = glyph_bank(tmp_path), []
    for symbol in "0.":
        bank._add_glyph(symbol, bank.own("4")[0], "")
    for raises in False, True:
        hand = Hand(bank, Random(0))
        hand.raises_points = raises
        at = middles(write(from_latex(latex), hand))
        heights.append(at["."][1] - at["4"][1])
    assert (heights[1] < heights[0] - 0.15) == raised


@pytest.mark.parametrize("photo", [False, True])
def test_each_symbols_cells_lie_in_its_box(bank, photo):
    written = write(from_latex(r"\sqrt{a}+\frac{3}{4}=x"), Hand(bank, Random(1)))
    other = (lambda: written) if photo else None
    for seed in range(10):
        example = drawn_example(written, other, Preprocessing(), np.random.default_rng(seed))
        for position, (left, top, right, bottom) in enumerate(example.grounding.boxes):
            y, x = np.nonzero(example.grounding.owner == position)
            assert left - 1.4 < x.min() <= x.max() < right + 0.4
            assert top - 1.4 < y.min() <= y.max() < bottom + 0.4


def test_a_quick_form_keeps_its_strokes_and_proportions():
    rng = Random(0)
    for symbol, forms in FORMS.items():
        for form in forms:
            glyphs = [penned(form, rng) for _ in range(9)]
            assert {len(glyph.ends) for glyph in glyphs} == {form.count("/") + 1}
            grid = [list(map(int, point)) for point in form.replace("/", " ").split()]
            width, height = np.ptp(grid, axis=0)
            aspect = np.median([glyph.aspect for glyph in glyphs])
            assert aspect == pytest.approx(width / height, rel=0.3, abs=0.2), symbol
            assert len({glyph.aspect for glyph in glyphs}) == len(glyphs)


@pytest.mark.parametrize(
    ("cramped", "glyphs", "share"),
    [(False, FEW_GLYPHS, 0.1), (True, FEW_GLYPHS, 0.45), (False, 1, 0.32)],
)
def test_cramped_hands_use_quick_forms_most_and_each_keeps_to_its_own(
    tmp_path, cramped, glyphs, share
):
    bank = glyph_bank(tmp_path)
    (own,) = bank.own("4")
    bank.own("4").extend([own] * (glyphs - 1))
    hands = [Hand(bank, Random(seed), cramped) for seed in range(300)]
    quick = [{hand.glyph("4") is not own for _ in range(10)} for hand in hands]
    assert set(map(frozenset, quick)) == {frozenset([False]), frozenset([True])}
    assert quick.count({True}) / len(hands) == pytest.approx(share, abs=0.06)


def test_altering_keeps_a_glyph_for_each_symbol(bank):
    written, composer = write(from_latex("2x+3=4a-1"), Hand(bank, Random(0))), Composer(bank)
    in_order = type(written)(written.formula, sorted(written.glyphs, key=lambda p: p.mark))
    variants = [composer.altered(in_order, Random(seed)) for seed in range(40)]
    assert len({variant.formula for variant in variants}) > 5
    for variant in variants:
        assert [atom.mark for atom in walk(variant.formula)] == [p.mark for p in variant.glyphs]


def test_a_mixture_is_seeded_and_names_what_is_broken(labelled, tmp_path, caplog):
    (tmp_path / "formulas.txt").write_text("x^2+1=y\n\\frac{a}{b}=c\n\\unwritable\n{\n")
    (tmp_path / "set").mkdir()
    (tmp_path / "set" / "good.png").write_bytes((labelled / "0.png").read_bytes())
    (tmp_path / "set" / "cut.png").write_bytes((labelled / "0.png").read_bytes()[:99])
    (tmp_path / "set" / "labels.txt").write_text("good.png\tx\ncut.png\tx\nlost.png\tx\n")
    sources = [
        Source(formulas=tmp_path / "formulas.txt", stacks=0.3, photos=0.5),
        Source(dataset=tmp_path / "set"),
    ]
    mixture = Mixture(sources, [glyph_file(tmp_path)], Preprocessing())
    assert set(mixture.broken) == {"cut.png", "lost.png"}
    assert "(2 so far): lost.png" in caplog.text
    first, again, other = (list(islice(mixture.examples([seed]), 30)) for seed in (1, 1, 2))
    assert all(obeys(example.tokens) for example in first)
    assert {example.grounding is None for example in first} == {False, True}
    assert [e.pixels.tobytes() for e in first] == [e.pixels.tobytes() for e in again]
    assert [e.tokens for e in first] != [e.tokens for e in other]


@pytest.mark.parametrize("start", range(3))
def test_a_closed_stroke_keeps_its_last_side(start):
    corners = np.roll([[0, 0], [10, 0], [5, 10]], start, axis=0)
    glyph, _ = glyph_from([np.vstack([corners, corners[0]])])
    length = np.linalg.norm(np.diff(glyph.points, axis=0), axis=1).sum()
    assert length == pytest.approx(1 + 2 * 1.25**0.5)
