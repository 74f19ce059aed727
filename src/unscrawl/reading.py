"""From the writing in a picture to a result: encode, decode, and look again if need be."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unscrawl.decoding.options import Options, filtered
from unscrawl.decoding.protocol import Encoding, Runtime
from unscrawl.decoding.samplers import METHODS, Draft, Task
from unscrawl.errors import NoHandwritingError
from unscrawl.inputs.frame import Frame
from unscrawl.inputs.writing import Writing
from unscrawl.latex import Formula, to_latex
from unscrawl.latex.sat import STRUCTURE, Token, detokenize
from unscrawl.latex.symbols import ARGUMENTS, FUNCTIONS
from unscrawl.model_folder import Manifest
from unscrawl.result import Alternative, Result, Symbol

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
        encoding, frame = self._encoded(writing, 1.0)
        zoom = self._zoom_wanted(encoding)
        if not _TRUSTED_SCALES[0] < zoom < _TRUSTED_SCALES[1]:
            encoding, frame = self._encoded(writing, zoom)
        return self._result(_Look(encoding, frame, self._drafts(encoding, options, pins)), options)

    def _encoded(self, writing: Writing, zoom: float) -> tuple[Encoding, Frame]:
        pixels, frame = writing.scaled(self.manifest.preprocessing, zoom)
        return self.runtime.encode(pixels), frame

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
        formulas = {tokens: _formula(tokens, alphabet) for tokens in dict.fromkeys(drafts)}
        tokens = drafts[-1]
        if not formulas[tokens]:
            raise NoHandwritingError
        confidence = float(self.manifest.formula_calibration(look.probability))
        symbols = self._symbols(look, tokens)
        swaps = [(a.confidence / s.confidence, s.position, a.latex) for s in symbols for a in s.alternatives]
        best = sorted(swaps, reverse=True)[:_ALTERNATIVES]
        # The alternatives share no more than the chance that the answer itself leaves over.
        share = min(confidence, (1 - confidence) / (sum(odds for odds, _, _ in best) + 1e-9))
        alternatives = []
        for odds, at, symbol in best:
            swapped = (*tokens[:at], Token(symbol, tokens[at].modifier), *tokens[at + 1 :])
            latex = to_latex(_formula(swapped, alphabet))
            alternatives.append(Alternative(latex, round(min(odds, 1) * share, 4)))
        texts = {tokens: to_latex(formula) for tokens, formula in formulas.items()}
        steps = tuple(texts[draft] for draft in drafts)
        return Result(formulas[tokens], round(confidence, 4), tuple(alternatives), symbols, steps)

    def _symbols(self, look: _Look, tokens: tuple[Token, ...]) -> tuple[Symbol, ...]:
        names, at = self.manifest.vocabulary.symbols, np.arange(len(tokens))
        probabilities = look.symbol_probabilities[at]
        raw = probabilities[at, look.drafts[-1].tokens[at, 0]]
        glyph = np.abs(look.encoding.positions - at[:, None]).argmin(1)
        confidences = self.manifest.symbol_calibration(raw * np.exp(look.encoding.certainty[glyph]))
        corners = look.frame.undo(look.encoding.boxes[glyph].reshape(-1, 2, 2).astype(float))
        # Six figures, since the coordinates of ink come at any magnitude.
        boxes = [[float(f"{v:.6g}") for v in box] for box in np.sort(corners, 1).reshape(-1, 4).tolist()]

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


def _interchangeable(other: str, symbol: str) -> bool:
    """Whether `other` can take the place of `symbol` and leave the formula's structure alone."""
    fixed = other in (symbol, "", *STRUCTURE) or r"\sqrt" in (symbol, other)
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
