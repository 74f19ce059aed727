"""Structures that people write and that lists of formulas seldom hold, as LaTeX."""

from collections.abc import Callable
from random import Random

from unscrawl.latex.tree import GAP

_Part = Callable[[int], str]
"""Gives a formula of about that many symbols at most."""


def pattern(part: _Part, rng: Random) -> str:
    return rng.choices(list(_KINDS), list(_KINDS.values()))[0](part, rng)


def _number(rng: Random, most: int = 2) -> str:
    return str(rng.randrange(10 ** rng.randint(1, most)))


def _slashed(rng: Random) -> str:
    return rng.choice([*"111112357", r"\pi", "x", "n"]) + "/" + rng.choice("2222334568nx")


def _entries(part: _Part, rng: Random) -> Callable[[int, int], str]:
    """One style of entry for a whole matrix."""
    letter, negative = rng.choice("abxvmA"), rng.choice([0, 0.2, 0.4])

    def number(*_: int) -> str:
        return "-" * (rng.random() < negative) + _number(rng, rng.choice([1, 1, 1, 2]))

    def mixed(*_: int) -> str:
        fraction = rf"\frac{{{rng.randint(1, 9)}}}{{{rng.randint(2, 9)}}}"
        fraction = fraction if rng.random() < 0.6 else _slashed(rng)
        choices = [number(), "0", "1", rng.choice("abcdxyzk"), fraction, part(3)]
        return rng.choices(choices, [4, 2, 1, 2, 1.2, 1.5])[0]

    def indexed(row: int, column: int) -> str:
        return f"{letter}_{{{row + 1}{column + 1 if column >= 0 else ''}}}"

    styles: list[Callable[[int, int], str]] = [number, mixed, indexed]
    return rng.choices(styles, [6, 3, 1])[0]


def _grid(rows: list[list[str]], rng: Random, columns: str = "") -> str:
    left, right = tuple(rng.choices(["()", "[]", "||"], [5, 5, 1.5 * (len(rows[0]) > 1)])[0])
    body = r" \\ ".join(map(" & ".join, rows))
    return rf"{left}\begin{{array}}{{{columns}}}{body}\end{{array}}{right}"


def _named(make: Callable[[], str], rng: Random) -> str:
    name = rng.choice(["A", "B", "M", "v", "x", r"\vec{v}", r"\vec{u}", "A^{-1}", "", "2"])
    return rng.choices(
        [make(), f"{name}={make()}", make() + rng.choice("+= ") + make()], [5, 3, 1]
    )[0]


def _vector(part: _Part, rng: Random) -> str:
    entry, height = _entries(part, rng), rng.choices([2, 3, 4, 5, 6], [3, 5, 3, 1, 0.5])[0]
    return _named(lambda: _grid([[entry(row, -1)] for row in range(height)], rng), rng)


def _matrix(part: _Part, rng: Random) -> str:
    entry, height = (
        _entries(part, rng),
        rng.choices([1, 2, 3, 4, 5, 6], [0.4, 4, 5, 2, 1.6, 0.2])[0],
    )
    width = max(height + rng.choice([0, 0, 0, 0, 1, -1]), 2)
    columns = "c" * (width - 1) + "|c" if width > 2 and rng.random() < 0.25 else ""

    def make() -> str:
        return _grid([[entry(r, c) for c in range(width)] for r in range(height)], rng, columns)

    return _named(make, rng) if height < 4 else make()


def _dotted(_: _Part, rng: Random) -> str:
    letter, last = rng.choice("abxm"), rng.choice("nmk")
    indices = [*"12"[: rng.randint(1, 2)], "", last]
    columns = [" "] if rng.random() < 0.35 else indices

    def cell(row: str, column: str) -> str:
        dots = r"\cdots" if row else r"\vdots" if column else r"\ddots"
        return f"{letter}_{{{row}{column}}}" if row and column else dots

    return _grid([[cell(row, column) for column in columns] for row in indices], rng)


def _interval(part: _Part, rng: Random) -> str:
    def one() -> str:
        low = rng.choices([_number(rng, 1), "-" + _number(rng), r"-\infty", part(2)], [6, 2, 1, 1])
        high = rng.choices([_number(rng, 1), _number(rng), r"\infty", part(2)], [5, 2, 1, 1])
        return rng.choice("([") + low[0] + rng.choice(",,,;") + high[0] + rng.choice(")]")

    return rng.choices([one(), r"x\in" + one(), one() + r"\cup" + one()], [5, 2, 2])[0]


def _dots(_: _Part, rng: Random) -> str:
    """Products and decimals, which only the height of the dot tells apart."""
    terms = [
        _number(rng, rng.choice([1, 1, 2]))
        + rng.choice([".", r"\cdot ", r"\cdot ", ".", ","])
        + _number(rng, rng.choice([1, 1, 2]))
        for _ in range(rng.choice([1, 1, 2]))
    ]
    terms += [rng.choice([_number(rng), "x"])] * (rng.random() < 0.7)
    return "".join(term + rng.choice("+-=") for term in terms)[:-1]


def _halves(part: _Part, rng: Random) -> str:
    power = f"{rng.choice('xnte2')}^{{{_slashed(rng)}}}"
    return rng.choice([f"{part(4)}=", ""]) + rng.choice(
        [_slashed(rng), f"({_slashed(rng)},{_slashed(rng)})", power, rf"\frac{{1}}{{{power}}}"]
    )


def _apart(part: _Part, rng: Random) -> str:
    number = rng.choice([_number(rng, 1), _number(rng), f"{_number(rng, 1)}.{_number(rng)}", "*"])
    second = f"({number})" if rng.random() < 0.45 else part(9)
    return f"{part(10)}{',' * (rng.random() < 0.2)}{GAP} {second}"


def _boxed(part: _Part, rng: Random) -> str:
    return rng.choice([rf"\boxed{{{part(10)}}}", rf"{part(8)}=\boxed{{{part(4)}}}"])


def _annotated(part: _Part, rng: Random) -> str:
    note = rng.choice(["?", "!", "d", "p", "iid", r"\text{def}", f"({_number(rng, 1)})", part(4)])
    relation = rng.choice(["=", "=", r"\sim", r"\leq", r"\approx", r"\Rightarrow"])
    between = rng.choices(
        [
            rf"\overset{{{note}}}{{{relation}}}",
            rf"\underset{{{note}}}{{{relation}}}",
            rf"\xrightarrow{{{note}}}",
            rf"\xrightarrow[{part(3)}]{{{note}}}",
            rf"\xleftarrow{{{note}}}",
            rf"+\underbrace{{{part(5)}}}_{{{part(3)}}}=",
            rf"=\overbrace{{{part(5)}}}^{{{part(3)}}}+",
            rf"\mathbb{{1}}_{{{part(4)}}}+",
            rf"=\underline{{{rng.choice('abuvxAF')}}}+",
        ],
        [4, 1, 4, 1, 0.4, 3, 1, 1, 1],
    )[0]
    return f"{part(6)} {between} {part(6)}"


def _cases(part: _Part, rng: Random) -> str:
    link = rng.choice([r"&\text{if }", r"&\text{for }", "&", ",&", r",&\text{if }"])
    rows = [f"{part(5)}{link}{part(5)}" for _ in range(rng.choice([2, 2, 2, 3, 3, 4]))]
    if rng.random() < 0.4:
        rows[-1] = rf"{part(2)}&\text{{{rng.choice(['otherwise', 'else'])}}}"
    name = rng.choice(["f(x)=", "y=", "|x|=", "F(t)=", ""])
    return rf"{name}\begin{{cases}}{r' \\ '.join(rows)}\end{{cases}}"


def _nested(part: _Part, rng: Random) -> str:
    def level() -> str:
        fraction = rf"\frac{{{part(rng.randint(1, 7))}}}{{{part(rng.randint(1, 7))}}}"
        return rng.choices([fraction, f"1{rng.choice('+-')}{fraction}", part(4)], [3, 1, 1])[0]

    return rng.choice(["", f"{part(3)}="]) + rf"\frac{{{level()}}}{{{level()}}}"


def _column_sum(_: _Part, rng: Random) -> str:
    first, second = sorted((rng.randrange(2, 10 ** rng.randint(2, 4)) for _ in "12"), reverse=True)
    sign = rng.choice(["+", "-", r"\times "])
    second = second % 99 + 1 if len(sign) > 1 else second
    answer = {"+": first + second, "-": first - second}.get(sign, first * second)
    return rf"\begin{{array}}{{r}}{first}\\{sign}{second}\\\hline {answer}\end{{array}}"


def _long_division(_: _Part, rng: Random) -> str:
    divisor, quotient, left = rng.randint(2, 30), rng.randint(2, 150), rng.randint(0, 1)
    rows = [str(quotient), rf"{divisor}\overline{{){divisor * quotient + left}}}"]
    if rng.random() < 0.5:
        rows += [f"{rng.choice(['', '-'])}{divisor * quotient}", rf"\hline {left}"]
    return rf"\begin{{array}}{{r}}{r'\\'.join(rows[rng.random() < 0.15 :])}\end{{array}}"


_KINDS: dict[Callable[[_Part, Random], str], float] = {
    _vector: 4,
    _matrix: 5,
    _dotted: 0.7,
    _interval: 3,
    _dots: 3,
    _halves: 2,
    _apart: 3.5,
    _boxed: 2.5,
    _annotated: 3.5,
    _cases: 2.2,
    _nested: 1.2,
    _column_sum: 1,
    _long_division: 0.7,
}
