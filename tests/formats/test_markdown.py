import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from unscrawl.formats.markdown import write as to_markdown
from unscrawl.latex import Atom
from unscrawl.latex.tree import GAP, stacked
from unscrawl.latex.words import text_of, word


def line(*parts):
    """A part in quotation marks is words, and any other is symbols."""
    atoms = []
    for part in parts:
        atoms += [Atom(word(part[1:-1]))] if part[0] == '"' else map(Atom, part.split())
    return tuple(atoms)


@pytest.mark.parametrize(
    ("parts", "markdown"),
    [
        (["x = 2"], "$$x=2$$"),
        (['"Let "', "x = 2 ,", '" then "', "y ."], "Let $x=2$, then $y$."),
        (['"Answer"', ": x > 0"], "Answer: $x>0$"),
        (['"Flip it "', "1 0", '" times "', "(", '"or more"', ")"], "Flip it 10 times (or more)"),
        (['"Var"', "( X ) = 1"], r"$$\text{Var}(X)=1$$"),
        (['"so "', "P (", '"not rare"', ") = 1"], r"so $P(\text{not rare})=1$"),
        (['"Area "', "= 4"], r"$$\text{Area }=4$$"),
        (['"so "', "a < b >", GAP, '" holds"'], "so $a< b>$ holds"),
        (["b ) 3 x = 6"], "b) $3x=6$"),
        (["( i i ) x = 6"], "(ii) $x=6$"),
        (["1 2 )", GAP, "( x ) y"], r"12\) $(x)y$"),
        (["a )", '" Find "', "x"], "a) Find $x$"),
        ([r"\bullet", '" Find "', "x"], "• Find $x$"),
        (["( a ) ( b ) = 6"], "$$(a)(b)=6$$"),
        (["( a ) - b"], "$$(a)-b$$"),
        (["( 2 ) 3 = 6"], "$$(2)3=6$$"),
        (["b ) = 6"], "$$b)=6$$"),
    ],
)
def test_prose_and_mathematics_are_told_apart(parts, markdown):
    assert to_markdown(line(*parts)) == markdown


def test_a_sentence_runs_on_over_lines_and_a_formula_stands_alone():
    lines = [line('"We solve the"'), line('"equation below"'), line("x = 1"), line('"Done now"')]
    assert to_markdown(stacked(lines)) == "We solve the\nequation below\n\n$$x=1$$\n\nDone now"


@pytest.mark.parametrize(
    ("first", "markdown"),
    [
        (['"Suppose that "', "x = 1"], "Suppose that $x=1$\nfor now"),
        (['"Suppose that "', "x = 1 ,"], "Suppose that $x=1$,\nfor now"),
        (['"Suppose that "', "x = 1 ."], "Suppose that $x=1$.\n\nfor now"),
        (["x = 1"], "$$x=1$$\n\nfor now"),
    ],
)
def test_a_sentence_runs_on_after_its_mathematics_or_a_comma(first, markdown):
    assert to_markdown(stacked([line(*first), line('"for now"')])) == markdown


def test_a_broken_word_runs_on_and_an_item_does_not():
    lines = [line('"the vari-"'), line('"ance is"'), line("b ) x = 1"), line("i i ) y = 2")]
    assert to_markdown(stacked(lines)) == "the vari-\nance is\n\nb) $x=1$\n\nii) $y=2$"


@given(
    st.lists(st.sampled_from([*"*_`[]()<>#!&;-+=|$\\ ", "1.", "a", "amp", "http://"])).map("".join)
)
def test_recognised_text_stays_text(text):
    symbol = word(text + " z z")
    paragraph, inline, _ = MarkdownIt().parse(to_markdown((Atom(symbol),)))
    assert paragraph.type == "paragraph_open"
    assert [(t.type, t.content) for t in inline.children] == [
        ("text", " ".join(text_of(symbol).split()))
    ]
