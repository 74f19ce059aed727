"""Every format, over the whole vocabulary, through a parser or compiler that is not ours."""

import unicodedata
from xml.etree import ElementTree

import pytest
import texform
import typst
from formulas import formulas
from hypothesis import given, settings

from unscrawl.latex import from_latex, to_latex
from unscrawl.latex.formats import FORMATS
from unscrawl.latex.mathml import characters
from unscrawl.latex.sat import STRUCTURE
from unscrawl.latex.symbols import ARGUMENTS
from unscrawl.latex.typst import to_typst
from unscrawl.model_folder import BUNDLED, ModelFolder
from unscrawl.rendering import render

SYMBOLS = [
    s for s in ModelFolder.open(BUNDLED).manifest.vocabulary.symbols if s and s not in STRUCTURE
]


def used(symbol):
    whole = symbol + "{x}" * ARGUMENTS.get(symbol, 0)
    return from_latex(rf"{whole}_1^2 \frac{{a {whole}}}{{{whole} b}} \sqrt[{{{whole}}}]{{{whole}}}")


def compiles(formulas):
    source = "\n".join(f"$ {to_typst(formula)} $" for formula in formulas)
    return typst.compile(source.encode(), ignore_system_fonts=True).startswith(b"%PDF")


def parses(formula):
    latex = to_latex(formula).replace(r"\textcircled", r"\text")  # In LaTeX, but not in texform.
    return not texform.Parser().parse(latex, reject_unknown=True)["diagnostics"]


def test_the_vocabulary_is_wide():
    assert len(SYMBOLS) >= 230


def test_typst_compiles_the_vocabulary():
    assert compiles(map(used, SYMBOLS))


def test_latex_parses_and_renders_the_vocabulary():
    assert [symbol for symbol in SYMBOLS if not parses(used(symbol))] == []
    assert len({render(used(symbol)).pixels.tobytes() for symbol in SYMBOLS}) == len(SYMBOLS)


@pytest.mark.parametrize(("name", "root"), [("mathml", "math"), ("omml", "oMath")])
def test_xml_holds_every_symbol(name, root):
    for symbol in SYMBOLS:
        tree = ElementTree.fromstring(FORMATS[name](used(symbol)))
        assert tree.tag.endswith("}" + root)
        if symbol not in ARGUMENTS:
            shown = "".join(tree.itertext()) + "".join(
                v for e in tree.iter() for v in e.attrib.values()
            )
            plain = unicodedata.normalize("NFKC", characters(symbol))
            assert unicodedata.normalize("NFKC", shown).count(plain) >= 5, symbol


@settings(max_examples=120)
@given(formulas)
def test_any_structure(formula):
    assert parses(formula)
    assert compiles([formula])
    for name in ("mathml", "omml"):
        assert ElementTree.fromstring(FORMATS[name](formula)) is not None


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\frac{a+b}{12.5}", "frac(a + b, 12.5)"),
        ("x_{i}^{n+1}y", "x_i^(n + 1) y"),
        (r"\sqrt[3]{ab}", "root(3, a b)"),
        ("a/b", r"a \/ b"),
        (r"\frac{(1,2]}{x}", r"frac(\( 1 \, 2 \], x)"),
        (r"\sin\alpha\leq1", "sin alpha <= 1"),
        (r"\begin{cases}x\\y\end{cases}", 'mat(delim: ("{", none), x; y)'),
    ],
)
def test_typst_spelling(latex, expected):
    assert to_typst(from_latex(latex)) == expected
