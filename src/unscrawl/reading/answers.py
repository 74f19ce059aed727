"""A reading as a result: confidences, boxes, alternatives and drafts."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from unscrawl.decoding.protocol import Encoding
from unscrawl.decoding.samplers import Draft, symbol_probabilities
from unscrawl.errors import NoHandwritingError
from unscrawl.inputs.frame import Frame
from unscrawl.inputs.writing import Writing
from unscrawl.latex.sat import STRUCTURE, Token, detokenize, interchangeable, split_modifier
from unscrawl.latex.symbols import FUNCTIONS
from unscrawl.latex.words import WORD, as_phrases, is_word
from unscrawl.model_folder import Manifest
from unscrawl.reading.boxed import BOXED, boxed_spans
from unscrawl.reading.words import finished, read_words, unread_words, wide_gaps, with_whole_words
from unscrawl.result import Alternative, Result, Symbol, box_round, rounded_box

_MASKED = r"\square"
_ALTERNATIVES, _WORTH_OFFERING = 3, 0.01


@dataclass(frozen=True)
class Decoded:
    """The reading of one scaled copy of the writing."""

    encoding: Encoding
    frame: Frame
    drafts: list[Draft]
    writing: Writing
    boxes: np.ndarray
    """As in a `Piece`."""

    @property
    def probability(self) -> float:
        tokens = self.drafts[-1].tokens
        first, last = (np.exp(self.drafts[n].prediction.of(tokens)) for n in (0, -1))
        return float(((first + last) / 2).prod() * np.exp(self.encoding.certainty.sum()))


def result_of(decoded: Decoded, manifest: Manifest, alphabet: frozenset[str] | None) -> Result:
    vocabulary = manifest.vocabulary
    drafts = [tuple(vocabulary.decode(draft.tokens)) for draft in decoded.drafts]
    tokens = drafts[-1]
    if not tokens:
        raise NoHandwritingError
    glyph = np.abs(decoded.encoding.positions - np.arange(len(tokens))[:, None]).argmin(1)
    corners = decoded.frame.undo(decoded.encoding.boxes[glyph].reshape(-1, 2, 2).astype(float))
    ink, frame = decoded.writing.ink, decoded.writing.frame
    boxes = with_whole_words(tokens, np.sort(frame.apply(corners), 1).reshape(-1, 4), ink)
    corners = np.sort(frame.undo(boxes.reshape(-1, 2, 2)), 1)
    words, gaps = read_words(tokens, boxes, ink), wide_gaps(tokens, boxes)
    gaps -= {run.stop for run in unread_words(words)}
    spellings = {at: symbol for at, (symbol, _) in words.items()}
    spelling = np.array([words.get(at, ("", 1.0))[1] for at in range(len(tokens))])
    drawn = decoded.boxes if BOXED in (alphabet or {BOXED}) else decoded.boxes[:0]
    boxed = list(boxed_spans(tokens, corners, drawn, decoded.writing.glyph_height / frame.zoom))

    def in_full(tokens: tuple[Token, ...]) -> tuple[Token, ...]:
        return _spelt(finished(tokens, spellings, gaps, boxed), alphabet)

    formula = as_phrases(detokenize(in_full(tokens)))
    if not formula:
        raise NoHandwritingError
    certainty = np.exp(decoded.encoding.certainty[glyph]) * spelling
    read = finished(tokens, spellings, set())
    symbols, weakest = _symbols(decoded, manifest, read, corners, certainty)
    weakest = min(weakest, spelling.min())  # A word that could not be read is no symbol.
    probability, has_words = decoded.probability * spelling.prod(), any_word(symbols)
    confidence = float(manifest.formula_calibration(probability, weakest, has_words))
    swaps = [
        (a.confidence / s.confidence, s.position, a.latex) for s in symbols for a in s.alternatives
    ]
    best = sorted(swaps, reverse=True)[:_ALTERNATIVES]
    # The alternatives share no more than the chance that the answer itself leaves over.
    share = min(confidence, (1 - confidence) / (sum(odds for odds, _, _ in best) + 1e-9))
    rivals = []
    for odds, at, symbol in best:
        swapped = (*tokens[:at], Token(symbol, tokens[at].modifier), *tokens[at + 1 :])
        rivals.append((in_full(swapped), round(min(odds, 1) * share, 4)))
    steps = [(Token(_MASKED),) * len(drafts[0])]
    steps += [
        _shown(finished(spelt, spellings, set()), draft.open)
        for spelt, draft in zip(drafts[:-1], decoded.drafts, strict=False)
    ]
    return Result(
        formula,
        round(confidence, 4),
        symbols,
        tuple((((rival,),), chance) for rival, chance in rivals),
        tuple(((step,),) for step in steps),
        read,
        unread=tuple(box_round(corners[run].reshape(-1, 2)) for run in unread_words(words)),
    )


def any_word(symbols: Iterable[Symbol]) -> bool:
    return any(is_word(symbol.latex) for symbol in symbols)


def _symbols(
    decoded: Decoded,
    manifest: Manifest,
    tokens: tuple[Token, ...],
    corners: np.ndarray,
    certainty: np.ndarray,
) -> tuple[tuple[Symbol, ...], float]:
    """The symbols, and the least of their probabilities before calibration.

    `corners` is (tokens, 2, 2), and `certainty` the chance that all but its name is right.
    """
    names, at = manifest.vocabulary.symbols, np.arange(len(tokens))
    probabilities = symbol_probabilities(decoded.drafts)[at]
    raw = probabilities[at, decoded.drafts[-1].tokens[at, 0]]
    confidences = manifest.symbol_calibration(raw * certainty)
    boxes = list(map(rounded_box, corners.reshape(-1, 4).tolist()))

    others: dict[int, list[Alternative]] = {}
    for position, number in np.argwhere(probabilities > _WORTH_OFFERING).tolist():
        if interchangeable(names[number], tokens[position].symbol):
            share = probabilities[position, number] / max(1 - raw[position], _WORTH_OFFERING)
            chance = round(float(share * (1 - confidences[position])), 4)
            others.setdefault(position, []).append(Alternative(names[number], chance))
    inked = [n for n, token in enumerate(tokens) if token.symbol not in STRUCTURE]
    symbols = tuple(
        Symbol(
            tokens[n].symbol,
            max(round(float(confidences[n]), 4), 1e-4),
            boxes[n],
            n,
            tuple(sorted(others.get(n, ()), key=lambda a: -a.confidence)[:_ALTERNATIVES]),
        )
        for n in inked
    )
    return symbols, float((raw * certainty)[inked].min(initial=1))


def _shown(tokens: tuple[Token, ...], masked: np.ndarray | None) -> tuple[Token, ...]:
    return tuple(
        Token(_MASKED, token.modifier)
        if token.symbol == WORD or (hidden and interchangeable(_MASKED, token.symbol))
        else token
        for token, hidden in zip(tokens, repeat(False) if masked is None else masked, strict=False)
    )


def _spelt(tokens: tuple[Token, ...], alphabet: frozenset[str] | None) -> tuple[Token, ...]:
    """A function whose name is not in the alphabet is spelt out in letters."""
    spelt: list[Token] = []
    for symbol, modifier in tokens:
        if alphabet and symbol in FUNCTIONS and symbol not in alphabet:
            opener, closes = split_modifier(modifier)
            spelt += [Token(symbol[1], opener), *map(Token, symbol[2:-1])]
            symbol, modifier = symbol[-1], "}" * closes
        spelt.append(Token(symbol, modifier))
    return tuple(spelt)
