"""From the writing in a picture to a result: encode, decode, and look again if need be."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, islice, repeat

import numpy as np

from unscrawl.decoding.options import Options, filtered
from unscrawl.decoding.protocol import Encoding, Runtime
from unscrawl.decoding.samplers import METHODS, Draft, Task
from unscrawl.errors import NoHandwritingError, TooMuchInkError
from unscrawl.inputs.frame import Frame
from unscrawl.inputs.limits import MAX_BLOCKS, MAX_GLYPHS
from unscrawl.inputs.writing import Writing
from unscrawl.latex import Atom, Formula, from_latex, normalise, to_latex
from unscrawl.latex.sat import STRUCTURE, Token, detokenize, tokenize
from unscrawl.latex.symbols import ARGUMENTS, FUNCTIONS
from unscrawl.latex.tree import MATRIX
from unscrawl.model_folder import Manifest
from unscrawl.result import Alternative, Result, Symbol

_POSITIONS_A_BLOCK = 10_000
_MASKED = r"\square"
_TRUSTED_SCALES = (0.72, 1.35)
_ALTERNATIVES, _WORTH_OFFERING = 3, 0.01


@dataclass(frozen=True)
class _Look:
    """The reading of one scaled copy of the writing."""

    encoding: Encoding
    frame: Frame
    drafts: list[Draft]

    @cached_property
    def symbol_probabilities(self) -> np.ndarray:
        """The last step alone would be too sure, having been shown its own answer."""
        first, last = self.drafts[0].prediction, self.drafts[-1].prediction
        return (np.exp(first.symbols) + np.exp(last.symbols)) / 2

    @cached_property
    def probability(self) -> float:
        tokens = self.drafts[-1].tokens
        first, last = (np.exp(self.drafts[n].prediction.of(tokens)) for n in (0, -1))
        return float(((first + last) / 2).prod() * np.exp(self.encoding.certainty.sum()))


@dataclass(frozen=True)
class Reader:
    manifest: Manifest
    runtime: Runtime

    def read(self, writing: Writing, options: Options, pins: Mapping[int, str]) -> Result:
        blocks = list(islice(writing.blocks(), MAX_BLOCKS + 1))
        if len(blocks) > MAX_BLOCKS:
            raise TooMuchInkError
        results = {}
        for start, block in zip(count(0, _POSITIONS_A_BLOCK), blocks):
            with suppress(NoHandwritingError):
                own_pins = {position - start: symbol for position, symbol in pins.items()}
                results[start] = self._result(self._look(block, options, own_pins), options)
        if not results:
            raise NoHandwritingError
        return results[0] if len(blocks) == 1 else _stacked(results)

    def _look(self, writing: Writing, options: Options, pins: Mapping[int, str]) -> _Look:
        encoding, frame = self._encoded(writing, 1.0)
        zoom = self._zoom_wanted(encoding)
        if not _TRUSTED_SCALES[0] < zoom < _TRUSTED_SCALES[1]:
            encoding, frame = self._encoded(writing, zoom)
        return _Look(encoding, frame, self._drafts(encoding, options, pins))

    def _encoded(self, writing: Writing, zoom: float) -> tuple[Encoding, Frame]:
        pixels, frame = writing.scaled(self.manifest.preprocessing, zoom)
        encoding = self.runtime.encode(pixels)
        if len(encoding.positions) == MAX_GLYPHS:  # The encoder may have left some out.
            raise TooMuchInkError
        return encoding, frame

    def _zoom_wanted(self, encoding: Encoding) -> float:
        """Touching or broken glyphs mislead the first guess at the scale; the boxes tell better."""
        boxes = encoding.boxes[encoding.positions % 1 == 0]
        width, height = (boxes[:, 2:] - boxes[:, :2]).T
        upright = height[(height > 0.3 * width) & (height > 0.12 * height.max(initial=0))]
        if len(upright) < 3:
            return 1.0
        return min(max(self.manifest.preprocessing.glyph_height / np.median(upright), 0.4), 2.5)

    def _drafts(self, encoding: Encoding, options: Options, pins: Mapping[int, str]) -> list[Draft]:
        vocabulary = self.manifest.vocabulary
        step = filtered(encoding.step, vocabulary, options.alphabet(), pins)
        method = METHODS[options.decoding or self.manifest.decoding]
        return list(method(Task(step, encoding.length, vocabulary, options.steps, options.seed)))

    def _result(self, look: _Look, options: Options) -> Result:
        vocabulary, alphabet = self.manifest.vocabulary, options.alphabet()
        drafts = [tuple(vocabulary.decode(draft.tokens)) for draft in look.drafts]
        tokens = drafts[-1]
        formula = _formula(tokens, alphabet)
        if not formula:
            raise NoHandwritingError
        confidence = float(self.manifest.formula_calibration(look.probability))
        symbols = self._symbols(look, tokens)
        swaps = [
            (a.confidence / s.confidence, s.position, a.latex)
            for s in symbols
            for a in s.alternatives
        ]
        best = sorted(swaps, reverse=True)[:_ALTERNATIVES]
        # The alternatives share no more than the chance that the answer itself leaves over.
        share = min(confidence, (1 - confidence) / (sum(odds for odds, _, _ in best) + 1e-9))
        alternatives = []
        for odds, at, symbol in best:
            swapped = (*tokens[:at], Token(symbol, tokens[at].modifier), *tokens[at + 1 :])
            latex = to_latex(_formula(swapped, alphabet))
            alternatives.append(Alternative(latex, round(min(odds, 1) * share, 4)))
        steps = [(Token(_MASKED),) * len(drafts[0])]
        steps += [
            _shown(spelt, draft.open)
            for spelt, draft in zip(drafts[:-1], look.drafts, strict=False)
        ]
        return Result(formula, round(confidence, 4), tuple(alternatives), symbols, tuple(steps))

    def _symbols(self, look: _Look, tokens: tuple[Token, ...]) -> tuple[Symbol, ...]:
        names, at = self.manifest.vocabulary.symbols, np.arange(len(tokens))
        probabilities = look.symbol_probabilities[at]
        raw = probabilities[at, look.drafts[-1].tokens[at, 0]]
        glyph = np.abs(look.encoding.positions - at[:, None]).argmin(1)
        confidences = self.manifest.symbol_calibration(raw * np.exp(look.encoding.certainty[glyph]))
        corners = look.frame.undo(look.encoding.boxes[glyph].reshape(-1, 2, 2).astype(float))
        # Six figures, since the coordinates of ink come at any magnitude.
        boxes = [
            [float(f"{v:.6g}") for v in box] for box in np.sort(corners, 1).reshape(-1, 4).tolist()
        ]

        others: dict[int, list[Alternative]] = {}
        for position, number in np.argwhere(probabilities > _WORTH_OFFERING).tolist():
            if _interchangeable(names[number], tokens[position].symbol):
                share = probabilities[position, number] / max(1 - raw[position], _WORTH_OFFERING)
                chance = round(float(share * (1 - confidences[position])), 4)
                others.setdefault(position, []).append(Alternative(names[number], chance))
        return tuple(
            Symbol(
                token.symbol,
                max(round(float(confidences[n]), 4), 1e-4),
                tuple(boxes[n]),  # type: ignore[arg-type]
                n,
                tuple(sorted(others.get(n, ()), key=lambda a: -a.confidence)[:_ALTERNATIVES]),
            )
            for n, token in enumerate(tokens)
            if token.symbol not in STRUCTURE
        )


def _stacked(blocks: dict[int, Result]) -> Result:
    """The results for several groups of lines, by their first positions, as one."""
    results = list(blocks.values())
    formulas = [result.formula for result in results]
    confidence = math.prod(result.confidence for result in results)
    alternatives = [
        Alternative(
            to_latex(_lines([*formulas[:n], from_latex(other.latex), *formulas[n + 1 :]])),
            round(confidence * other.confidence / max(result.confidence, 1e-4), 4),
        )
        for n, result in enumerate(results)
        for other in result.alternatives[:1]
    ]
    alternatives.sort(key=lambda other: -other.confidence)
    symbols = [
        replace(s, position=start + s.position) for start, r in blocks.items() for s in r.symbols
    ]
    steps = [
        tuple(tokenize(_lines([detokenize(r.steps[min(n, len(r.steps) - 1)]) for r in results])))
        for n in range(max(len(result.steps) for result in results))
    ]
    return Result(
        _lines(formulas),
        round(confidence, 4),
        tuple(alternatives[:_ALTERNATIVES]),
        tuple(symbols),
        tuple(steps),
    )


def _lines(formulas: list[Formula]) -> Formula:
    rows: list[tuple[Formula, ...]] = []
    for formula in formulas:
        several = len(formula) == 1 and formula[0] == Atom(MATRIX, rows=formula[0].rows)
        rows += formula[0].rows if several else [(formula,)]
    return normalise((Atom(MATRIX, rows=tuple(rows)),))


def _shown(tokens: tuple[Token, ...], masked: np.ndarray | None) -> tuple[Token, ...]:
    return tuple(
        Token(_MASKED, token.modifier)
        if hidden and _interchangeable(_MASKED, token.symbol)
        else token
        for token, hidden in zip(tokens, repeat(False) if masked is None else masked, strict=False)
    )


def _interchangeable(other: str, symbol: str) -> bool:
    """Whether `other` can take the place of `symbol` and leave the formula's structure alone."""
    fixed = other in (symbol, "") or {symbol, other} & {r"\sqrt", *STRUCTURE}
    return not fixed and ARGUMENTS.get(other) == ARGUMENTS.get(symbol)


def _formula(tokens: tuple[Token, ...], alphabet: frozenset[str] | None) -> Formula:
    """A function whose name is not in the alphabet is spelt out in letters."""
    spelt: list[Token] = []
    for symbol, modifier in tokens:
        if alphabet and symbol in FUNCTIONS and symbol not in alphabet:
            opener = modifier.rstrip("}")
            spelt += [Token(symbol[1], opener), *map(Token, symbol[2:-1])]
            symbol, modifier = symbol[-1], modifier.removeprefix(opener)
        spelt.append(Token(symbol, modifier))
    return detokenize(spelt)
