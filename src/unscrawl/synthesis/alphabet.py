"""The symbols that the synthesiser writes: the shape of each, and where its glyphs come from."""

from string import ascii_uppercase
from typing import NamedTuple

from unscrawl.latex import Atom, Formula
from unscrawl.latex.symbols import FUNCTIONS, pairs
from unscrawl.latex.tree import GAP


class Shape(NamedTuple):
    """Where a symbol stands. Heights are above the baseline, in units of a digit's height."""

    bottom: float
    top: float
    widest: float = 1.2
    flat: bool = False
    """A flat symbol is `widest` wide, and as tall as its glyph makes it, between bottom and top."""
    spaced: bool = False
    """Whether writers leave room on both sides of it."""


X_HEIGHT = 0.66
"""Tops at this height move with the writer's own x-height."""
AXIS = 0.42

_CIRCLED = " ".join(rf"\textcircled{{{digit}}}" for digit in "123456789")
_BY_SHAPE = {
    Shape(0, 1): rf"""
        0 1 2 3 4 5 6 7 8 9 A B C D E F G H I J K L M N O P Q R S T U V W X Y Z b d h k l t i !
        \% \# \delta \lambda \theta \partial \nabla \ell \hbar \aleph \forall \exists \emptyset
        \Gamma \Delta \Theta \Lambda \Xi \Pi \Sigma \Phi \Psi \Omega \mathbb{{R}} \mathbb{{N}}
        \mathbb{{Z}} \mathbb{{Q}} \mathbb{{C}} \mathbb{{E}} \mathbb{{P}} \mathcal{{L}} \dagger
        \uparrow \downarrow \vdots \ddots \top {_CIRCLED} ? \$ \& \mathbb{{1}} \mathcal{{F}}
        \mathcal{{H}} \mathcal{{N}} \mathcal{{O}} \Downarrow \Uparrow \nexists""",
    Shape(0, X_HEIGHT, 1.15): r"""
        a c e m n o r s u v w x z \alpha \epsilon \iota \kappa \nu \pi \sigma \tau \omega
        \varepsilon""",
    Shape(-0.42, X_HEIGHT): r"g p q y \gamma \eta \mu \rho \chi \varphi",
    Shape(-0.3, 1): r"f j \beta \zeta \xi \psi \phi",
    Shape(-0.12, 1.1, 0.55): r"( ) [ ] \{ \} | \langle \rangle \lfloor \rfloor \lceil \rceil",
    Shape(-0.1, 1.05, 0.8): r"/ \setminus \parallel \nmid",
    Shape(0, 0.8, 1): r"\angle \square \perp",
    Shape(0.12, 0.72, 0.9, spaced=True): r"+ \times \div < > \cup \cap \wedge \vee \in \ni",
    Shape(0.03, 0.83, 1, spaced=True): r"""
        \pm \mp \leq \geq \neq \cong \notin \subseteq \supseteq \subsetneq \oplus \otimes \odot
        \ominus \ll \gg \vdash \models \therefore \because \rightleftharpoons
        \triangleq \nearrow \searrow""",
    Shape(0.1, 0.74, 0.7, True, True): r"- = \equiv \approx \sim \simeq \subset \supset \neg",
    Shape(0.1, 0.74, 1.1, True, True): r"""
        \rightarrow \leftarrow \leftrightarrow \Rightarrow \Leftarrow \Leftrightarrow \mapsto
        \propto \hookrightarrow""",
    Shape(0.02, 0.66, 1.15, True): r"\infty",
    Shape(0.3, 0.54, 1.2, True, True): r"\cdots",
    Shape(-0.06, 0.18, 1.2, True, True): r"\ldots",
    Shape(0.15, 0.7, 0.7): r"*",
    Shape(0.25, 0.68, 0.5): r"\circ",
    Shape(0.28, 0.56, 0.3, spaced=True): r"\bullet",
    Shape(0, 0.65, 0.35): r"\prime",
    Shape(0.05, 0.62, 0.2, spaced=True): ":",
    Shape(-0.25, 0.62, 0.3, spaced=True): ";",
    Shape(-0.25, 0.15, 0.25): ",",
    Shape(0, 0.07, 0.09): ".",
    Shape(0.38, 0.46, 0.1, spaced=True): r"\cdot",
    Shape(-0.25, 1.2, 1.6): r"\sum \prod \bigcup \bigcap \bigoplus",
    Shape(-0.5, 1.4, 1.5): r"\int \iint \iiint \oint",
}
SHAPES = {symbol: shape for shape, symbols in _BY_SHAPE.items() for symbol in symbols.split()}

ACCENT_GLYPHS = pairs(r"""
    \bar -  \underline -  \hat \wedge  \tilde \sim  \vec \rightarrow  \dot .  \ddot .""")
STRETCHED_GLYPHS = pairs(r"""
    \frac -  \sqrt \sqrt  \xrightarrow \rightarrow  \xleftarrow \leftarrow  \underbrace \{
    \overbrace \{  \boxed -  \hline -  \vline -""")
"""Symbols that grow with what they hold, and the glyph that each needs."""
SYMBOLS = (*SHAPES, *sorted(FUNCTIONS), *ACCENT_GLYPHS, r"\frac", r"\sqrt")
ONLY_IN_PRINT = (
    {rf"\mathcal{{{letter}}}": letter for letter in ascii_uppercase}
    | {rf"\mathbb{{{letter}}}": letter for letter in "DFHIKST"}
    | pairs(r"""
        \mathfrak{g} g  \vartheta \theta  \varrho \rho  \varsigma \sigma  \varpi \omega  \upsilon v
        \Upsilon Y  \star *  \Re R  \Im I  \wp \rho  \imath \iota  \jmath j  \check \hat
        \breve \tilde  \bigotimes \prod  \bigwedge \prod  \bigvee \prod  \coprod \prod
        \lesssim \leq  \gtrsim \geq  \prec <  \succ >  \preceq \leq  \succeq \geq  \doteq \equiv
        \diamond \cdot""")
)
"""Symbols that type tells apart, but that are rare by hand or look like another there. Each has a
common symbol whose place it can take."""

LOOK_ALIKES = pairs(r"""
    \vartheta \theta  \varrho \rho  \varkappa \kappa  \upsilon v  \star *
    \Upsilon Y  \mathds{1} \mathbb{1}
    \hslash \hbar  \thicksim \sim  \thickapprox \approx  \imath \iota
    \vDash \models  \smallsetminus \setminus  \vartriangle \Delta  \bigtriangledown \nabla
    \varpropto \propto  \sqrt{} \sqrt  \diagup /  \ldotp .  \dotsc \ldots
    \bigotimes \otimes  \bigwedge \wedge  \bigvee \vee  \mathds{R} \mathbb{R}  \mathds{N} \mathbb{N}
    \mathds{Z} \mathbb{Z}  \mathds{Q} \mathbb{Q}  \mathds{C} \mathbb{C}  \mathds{E} \mathbb{E}
    \mathds{P} \mathbb{P}  \mathscr{L} \mathcal{L}  \mathscr{F} \mathcal{F}
    \mathscr{H} \mathcal{H}""")
"""Symbols that handwriting does not tell from another, which is kept."""

BORROWED = {
    symbol: tuple(donors.split())
    for symbol, donors in {
        "D": r"\mathcal{D}", "J": r"\mathcal{J}", "K": r"\mathcal{K}", "O": "0 o",
        "Q": r"\mathcal{Q}", "U": r"\cup u \mathcal{U}", "W": r"w \mathcal{W}",
        "Z": r"z \mathcal{Z}", "o": "0", r"\circ": "o", r"\cdot": ".", ".": r"\cdot",
        r"\cdots": r"\ldots", r"\ldots": r"\cdots", r"\Sigma": r"\sum", r"\prod": r"\Pi",
        r"\Pi": r"\prod", r"\Lambda": r"\wedge", r"\bigcup": r"\cup", r"\bigcap": r"\cap",
    }.items()
}  # fmt: skip
"""Symbols with few writers of their own, and others whose glyphs pass for them once resized."""


def without_gaps(formula: Formula) -> Formula:
    return tuple(atom.rebuilt(without_gaps) for atom in formula if atom.symbol != GAP)


def is_division(row: Formula) -> bool:
    r"""Whether `row` has the sign of a long division, which is spelt `\overline{)...}`."""
    return any(atom.symbol == r"\bar" and atom.args[0][:1] == (Atom(")"),) for atom in row)
