import unicodedata
from itertools import islice
from random import Random

import numpy as np
import pytest
from handwriting import glyph_file

from unscrawl.errors import OptionError
from unscrawl.inputs.frame import Frame
from unscrawl.inputs.writing import Preprocessing
from unscrawl.latex import to_latex, transcribed
from unscrawl.latex.grammar import obeys
from unscrawl.latex.sat import STRUCTURE, tokenize, with_marks
from unscrawl.latex.tree import GAP, walk
from unscrawl.synthesis.alphabet import ONLY_IN_PRINT
from unscrawl.synthesis.composer import Composer
from unscrawl.synthesis.corpus import Variation, excerpt
from unscrawl.synthesis.hand import Hand
from unscrawl.synthesis.layout import write
from unscrawl.synthesis.patterns import pattern
from unscrawl.synthesis.printing import TYPEFACES, Press
from unscrawl.synthesis.scrapbook import Scrapbook, bounds, cut_apart
from unscrawl.synthesis.scripts import foreign_prose, foreign_word
from unscrawl.synthesis.sources import Source
from unscrawl.synthesis.stream import Mixture
from unscrawl.synthesis.strokes import Strokes


def sides(written):
    boxes = {mark: (*box[:2], *np.add(box[:2], box[2:])) for _, box, mark in written.glyphs}
    return {atom.symbol: boxes[atom.mark] for atom in walk(written.formula) if atom.mark >= 0}


@pytest.mark.parametrize("printed", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_structures_are_laid_out_as_they_read(bank, printed, seed):
    formula = transcribed(r"\boxed{x}\overset{2}{=}\underbrace{a+b}_{3}\text{ dad }y")
    rng = Random(seed)
    at = sides(
        Press(TYPEFACES).printed(formula, rng) if printed else write(formula, Hand(bank, rng))
    )
    assert np.all(np.subtract(at["x"], at[r"\boxed"]) * [1, 1, -1, -1] > 0)
    assert at["2"][3] < at["="][1]
    assert at["a"][3] < at[r"\underbrace"][1] < at[r"\underbrace"][3] < at["3"][1]
    assert at["b"][2] < at[r"\text{dad}"][0] < at[r"\text{dad}"][2] < at["y"][0]


def test_a_missing_typeface_is_named():
    with pytest.raises(OptionError, match="Nonesuch Math is not installed"):
        Press(["Nonesuch Math"])


def test_every_symbol_that_only_print_has_can_be_brought_in_and_set(bank):
    variation, press, rng = Variation(bank), Press(TYPEFACES), Random(0)
    for symbol, host in ONLY_IN_PRINT.items():
        tries = (variation.with_rare_print(transcribed(host + " {1}"), rng) for _ in range(40))
        formula = next(f for f in tries if f[0].symbol == symbol)
        assert set(sides(press.printed(formula, rng))) == {symbol, "1"}


@pytest.mark.parametrize(
    ("typeface", "scripts"),
    [
        ("Noto Serif Hebrew", {"HEBREW"}),
        ("Noto Sans CJK SC", {"CJK", "HIRAGANA", "KATAKANA", "HANGUL"}),
        ("Libertinus Serif", {"CYRILLIC", "GREEK"}),
    ],
)
def test_foreign_words_are_in_a_script_that_their_typeface_has(typeface, scripts):
    rng = Random(0)
    words = [foreign_word(foreign_prose(typeface, rng), 5, rng) for _ in range(100)]
    assert set(map(len, words)) == {5}
    assert {unicodedata.name(letter).split()[0] for letter in "".join(words)} == scripts


def test_every_pattern_is_a_formula():
    rng = Random(0)
    for _ in range(300):
        for piece in pattern(lambda _: "x+1", rng).split(GAP):
            formula = transcribed(piece)
            assert obeys(tokenize(formula))
            assert transcribed(to_latex(formula)) == formula


def test_an_excerpt_never_takes_a_rule_out_of_its_array():
    formula = transcribed(r"\begin{array}{c|c}a+b+c&d+e+f\\\hline g+h+i&j+k+l\end{array}")
    assert {excerpt(formula, 5, Random(seed))[0].symbol for seed in range(30)} == {"a", "j"}


@pytest.fixture
def cut():
    """A wide bar that touches a tall one, and a speck of clutter."""
    ink, owners = np.zeros((40, 80), np.uint8), np.zeros((40, 80), np.uint16)
    ink[18:22, 10:30] = ink[5:35, 30:34] = ink[2:5, 70:73] = 255
    owners[:, :30], owners[:, 30:40] = 1, 2
    return ink, cut_apart(ink, owners, with_marks(transcribed("-1")), 28, "someone")


def test_cut_outs_go_back_together_without_a_seam(cut):
    ink, written = cut
    strokes = Strokes.of([*written.clutter, *written.glyphs]).moved(Frame.of(written.resolution))
    np.testing.assert_allclose(strokes.drawn(ink.shape), ink, atol=2)
    owners = strokes.owners(ink.shape, {0: 1, 1: 2})
    assert (owners[20, 20], owners[20, 31], owners[3, 71]) == (1, 2, 0)


def test_a_hand_writes_in_real_ink_where_it_can(bank, cut):
    scrapbook = Scrapbook()
    scrapbook.add(cut[1])
    picks = [scrapbook.pick("1", Random(seed), "") for seed in range(200)]
    assert 30 < sum(pick is not None for pick in picks) < 100  # So few may have been cut wrongly.
    for _ in range(400):
        scrapbook.add(cut[1])
    written = write(transcribed("1-x"), Hand(bank, Random(0), scrapbook=scrapbook))
    assert [glyph.cutout is not None for glyph, _, _ in written.glyphs] == [True, True, False]
    (paper,) = scrapbook.paper(bounds(cut[1].glyphs), Random(0))
    assert paper.mark == -1
    assert paper.box == pytest.approx(cut[1].clutter[0].box)


def test_a_rewritten_formula_keeps_its_places_and_changes_its_ink(bank, cut):
    scrapbook = Scrapbook()
    for _ in range(400):
        scrapbook.add(cut[1])
    written = write(transcribed("1-1"), Hand(bank, Random(0)))
    variants = [Composer(bank).rewritten(written, Random(seed), scrapbook) for seed in range(20)]
    same = [variant for variant in variants if variant.formula == written.formula]
    assert len(same) > 5
    for variant in same:
        assert variant.resolution
        for old, new in zip(written.glyphs, variant.glyphs, strict=True):
            assert new.glyph.cutout
            assert new.box.left + new.box.width / 2 == pytest.approx(
                old.box.left + old.box.width / 2
            )


def test_in_every_kind_of_example_the_symbols_own_the_ink(tmp_path):
    (tmp_path / "formulas.txt").write_text("x^2+1=y\n\\frac{a}{b}=c\n")
    shares = {"printed": 0.4, "structures": 0.4, "words": 0.4, "cluttered": 0.3}
    source = Source(formulas=tmp_path / "formulas.txt", rare=0, **shares)
    mixture = Mixture([source], [glyph_file(tmp_path)], Preprocessing())
    owned = []
    for example in islice(mixture.examples([0]), 80):
        assert obeys(example.tokens)
        inked = {n for n, token in enumerate(example.tokens) if token.symbol not in STRUCTURE}
        owners = set(np.unique(example.grounding.owner)) - {-1}
        assert owners <= inked
        owned.append(len(owners) / len(inked))
    assert np.mean(owned) > 0.97
