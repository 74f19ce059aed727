"""Words and wide gaps: what the tokens leave to be read from the ink and from its boxes."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from unscrawl.inputs.writing import SOLID, upright_height
from unscrawl.latex.sat import END_MATRIX, NEXT_CELL, NEXT_ROW, STRUCTURE, Token, split_modifier
from unscrawl.latex.symbols import CLOSING, OPENING
from unscrawl.latex.tree import EMPTY, GAP, MATRIX
from unscrawl.latex.words import PUNCTUATION, WORD, word
from unscrawl.reading.boxed import BOXED

_BREAKS = {MATRIX, NEXT_CELL, NEXT_ROW, END_MATRIX}
_MARGIN = 0.12
_TOUCHING, _LETTER_GAP, _SPACE_BEFORE_A_BRACKET = 0.15, 0.8, 0.3
"""In heights of the words. A name such as Var is followed closely by its bracket."""
_ILLEGIBLE = 0.1
"""Another script by hand is read as Latin letters, but none of its words is likely."""
_WIDE_GAP = 3.0
"""In glyph heights."""


def with_whole_words(tokens: Sequence[Token], boxes: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """The box of a long word often falls short, so it grows up to a blank or to another symbol."""
    boxes, inked = boxes.copy(), np.array([token.symbol not in STRUCTURE for token in tokens])
    for at in (at for at, token in enumerate(tokens) if token.symbol == WORD):
        left, top, right, bottom = boxes[at].clip(0)
        height = bottom - top
        beside = boxes[inked & (boxes[:, 1] < bottom) & (boxes[:, 3] > top)]
        middles = beside[:, ::2].mean(1) - boxes[at, ::2].mean()
        start = int(beside[middles < 0, 2].max(initial=-3) + 3)
        end = int(beside[middles > 0, 0].min(initial=ink.shape[1] + 2) - 2)
        amounts = (ink[int(top) : int(bottom) + 1] > SOLID).sum(0)
        # Ruling is in every column, and so counts as a blank.
        blank = np.percentile(amounts, 10) + 1
        columns = start + np.flatnonzero(amounts[start : max(end, 0)] > blank)
        for group in np.split(columns, np.flatnonzero(np.diff(columns) > _LETTER_GAP * height) + 1):
            if len(group) and group[-1] >= left and group[0] <= right:
                boxes[at, ::2] = min(boxes[at, 0], group[0]), max(boxes[at, 2], group[-1])
    return boxes


def read_words(
    tokens: Sequence[Token], boxes: np.ndarray, ink: np.ndarray
) -> dict[int, tuple[str, float]]:
    """For the position of each word, its symbol and the chance that it is spelt rightly.

    `boxes` (tokens, 4) are in the pixels of `ink`. A word that cannot be read becomes a blank.
    """
    words: dict[int, tuple[str, float]] = {}
    for run in _runs(tokens, boxes):
        from unscrawl.spelling import spell_with_care  # Its imports would slow every start.

        low, high = boxes[run, :2].min(0), boxes[run, 2:].max(0)
        margin = (2, _MARGIN * (high - low)[1] + 2)
        (left, top), (right, bottom) = np.array([low - margin, high + margin + 1], int).clip(0)
        crop = ink[top:bottom, left:right]
        worded = [at for at in run if tokens[at].symbol not in PUNCTUATION]
        texts, chances, at = dict.fromkeys(worded, ""), dict.fromkeys(worded, 1.0), worded[0]
        for text, x, chance in spell_with_care(crop) if crop.size else ():
            if text != " ":
                nearest = min(
                    worded, key=lambda n: max(boxes[n, 0] - left - x, left + x - boxes[n, 2])
                )
                at = max(at, nearest)
            texts[at] += text
            chances[at] *= chance
        # Punctuation between words is the text recogniser's to read. What ends them stays ours.
        words |= dict.fromkeys(range(run[0], worded[-1] + 1), (EMPTY, 1.0))
        spelt = [at for at in worded if texts[at].strip()]
        letters = sum(len(texts[at].strip()) for at in spelt)
        if not spelt or (letters >= 4 and max(chances[at] for at in spelt) < _ILLEGIBLE):
            words[run[0]] = EMPTY, 0.02
            continue
        first, last = spelt[0], spelt[-1]
        texts[first] = " " * _is_spaced(tokens, boxes, run[0]) + texts[first].lstrip()
        ending = "".join(PUNCTUATION) * (run[-1] != worded[-1])
        ends_row = split_modifier(tokens[worded[-1]].modifier)[1]
        spaced = not ends_row and _is_spaced(tokens, boxes, worded[-1] + 1)
        texts[last] = texts[last].rstrip(" " + ending) + " " * spaced
        words |= {at: (word(texts[at]), chances[at]) for at in spelt if texts[at]}
    return words


def unread_words(words: dict[int, tuple[str, float]]) -> list[range]:
    """The positions of each run of words that `read_words` could not read."""
    starts = [at for at, (symbol, chance) in words.items() if symbol == EMPTY and chance < 1]
    ends = (next(n for n in count(at + 1) if words.get(n) != (EMPTY, 1.0)) for at in starts)
    return list(map(range, starts, ends, strict=True))


def _adjacent(tokens: Sequence[Token], at: int) -> bool:
    """Whether the token stands beside the one before it, in one row."""
    if not 0 < at < len(tokens):
        return False
    first, second = tokens[at - 1 : at + 1]
    return not split_modifier(second.modifier)[0] and not split_modifier(first.modifier)[1]


def _runs(tokens: Sequence[Token], boxes: np.ndarray) -> Iterator[list[int]]:
    """Words on one line, with their punctuation. They are read together, for context."""
    is_part = [token.symbol == WORD for token in tokens]
    # A capital or a last letter is often found as a symbol of its own, right against its word.
    for at, word_at in [
        (n + step, n) for n, found in enumerate(is_part) if found for step in (-1, 1)
    ]:
        second = max(at, word_at)
        if (
            _adjacent(tokens, second)
            and tokens[at].symbol.isalpha()
            and not _has_scripts(tokens, at)
        ):
            gap, height = boxes[second, 0] - boxes[second - 1, 2], np.ptp(boxes[word_at, 1::2])
            is_part[at] |= bool(gap < _TOUCHING * height)
    run: list[int] = []
    for at, (symbol, _) in enumerate(tokens):
        belongs = is_part[at] or symbol in PUNCTUATION
        if run and not (belongs and _adjacent(tokens, at) and boxes[at, 2] > boxes[at - 1, 0]):
            yield run
            run = []
        if is_part[at] or (run and belongs):
            run.append(at)
    if run:
        yield run


def _has_scripts(tokens: Sequence[Token], at: int) -> bool:
    return at + 1 < len(tokens) and tokens[at + 1].modifier.startswith(("_", "^"))


def _is_spaced(tokens: Sequence[Token], boxes: np.ndarray, at: int) -> bool:
    """Whether a space belongs before the token, given that it or the one before is a word."""
    if not 0 < at < len(tokens):
        return False
    first, second = tokens[at - 1 : at + 1]
    if split_modifier(second.modifier)[0] or {first.symbol, second.symbol} & _BREAKS:
        return False
    if first.symbol in OPENING or second.symbol in PUNCTUATION | CLOSING:
        return False
    gap, height = boxes[at, 0] - boxes[at - 1, 2], boxes[at - 1, 3] - boxes[at - 1, 1]
    return second.symbol not in OPENING or bool(gap > _SPACE_BEFORE_A_BRACKET * height)


def wide_gaps(tokens: Sequence[Token], boxes: np.ndarray) -> set[int]:
    """The positions of the outermost row's atoms that stand far from all that is before them."""
    inked = np.array([token.symbol not in STRUCTURE for token in tokens])
    unit = upright_height((boxes[:, 2:] - boxes[:, :2])[inked], fewest=3)
    rights = np.maximum.accumulate(np.where(inked, boxes[:, 2], -math.inf))
    lefts = np.minimum.accumulate(np.where(inked, boxes[:, 0], math.inf)[::-1])[::-1]
    found, depth = set(), 0
    for at, (symbol, modifier) in enumerate(tokens):
        opener, closes = split_modifier(modifier)
        if (
            unit
            and at
            and not (depth or opener)
            and _WIDE_GAP * unit < lefts[at] - rights[at - 1] < math.inf
        ):
            found.add(at)
        depth += bool(opener) - closes + (symbol == MATRIX) - (symbol == END_MATRIX)
    return found


def _may_be_text(symbol: str) -> bool:
    return symbol == WORD or symbol.isalpha() or symbol in PUNCTUATION


def finished(
    tokens: Sequence[Token], words: dict[int, str], gaps: set[int], boxed: Sequence[range] = ()
) -> tuple[Token, ...]:
    """`tokens` with the words spelt, and the gaps and the boxes marked."""
    done, firsts, lasts = [], {span[0] for span in boxed}, {span[-1] for span in boxed}
    kept = [at for at in range(len(tokens)) if words.get(at) != EMPTY]
    gaps = {at for at in gaps if kept and kept[0] < at <= kept[-1]}
    for at, (symbol, modifier) in enumerate(tokens):
        done += [Token(GAP)] * (at in gaps) + [Token(BOXED)] * (at in firsts)
        modifier = "{" * (at in firsts) + modifier + "}" * (at in lasts)
        done.append(Token(words.get(at, symbol) if _may_be_text(symbol) else symbol, modifier))
    return tuple(done)
