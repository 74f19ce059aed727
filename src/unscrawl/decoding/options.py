"""What a caller can ask of decoding, and the filter that carries it out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np

from unscrawl.decoding.protocol import Prediction, Step
from unscrawl.decoding.samplers import METHODS
from unscrawl.errors import OptionError
from unscrawl.latex.parser import lex
from unscrawl.latex.sat import STRUCTURE
from unscrawl.latex.symbols import CROHME, FUNCTIONS, SYNONYMS
from unscrawl.latex.vocabulary import PADDING, Vocabulary

STEPS, MAX_STEPS = 10, 200
_FORBIDDEN = -1e4


@dataclass(frozen=True)
class Options:
    symbols: str | Iterable[str] | None = None
    """The alphabet: "crohme", or symbols in a list or separated by spaces or commas."""
    decoding: str | None = None
    """One of `METHODS`, or None for the model's own choice."""
    steps: int | None = None
    """The most refinement steps of diffusion."""
    tell_print: bool = False
    """Whether to tell print from handwriting even in a plain crop, which takes a little longer."""

    def __post_init__(self) -> None:
        if self.decoding is not None and self.decoding not in METHODS:
            raise OptionError(f"decoding must be one of {', '.join(METHODS)}")
        if self.steps is not None and not 1 <= self.steps <= MAX_STEPS:
            raise OptionError(f"steps must be from 1 to {MAX_STEPS}")
        if self.symbols is not None:
            object.__setattr__(self, "symbols", _alphabet(self.symbols))

    def changed(
        self,
        symbols: str | Iterable[str] | None = None,
        decoding: str | None = None,
        steps: int | None = None,
    ) -> Options:
        """A copy with those that are not None."""
        given: dict[str, Any] = {"symbols": symbols, "decoding": decoding, "steps": steps}
        return replace(self, **{name: v for name, v in given.items() if v is not None})

    def method(self, default: str) -> str:
        """Asking for a number of steps asks for diffusion."""
        is_causal = default in ("autoregressive", "hybrid")
        return self.decoding or ("mask-predict" if self.steps and is_causal else default)

    def alphabet(self) -> frozenset[str] | None:
        return self.symbols if isinstance(self.symbols, frozenset) else None


def _alphabet(symbols: str | Iterable[str]) -> frozenset[str]:
    if isinstance(symbols, str):
        if symbols.strip().lower() == "crohme":
            return CROHME
        # A comma between spaces is a symbol. Anywhere else it separates.
        words = symbols.split()
        symbols = [part for w in words for part in ([w] if w == "," else w.split(",")) if part]
    if not (alphabet := frozenset(SYNONYMS.get(symbol, symbol) for symbol in symbols)):
        raise OptionError("the list of symbols is empty")
    return alphabet


@lru_cache(maxsize=32)
def alphabet_bias(vocabulary: Vocabulary, alphabet: frozenset[str]) -> np.ndarray:
    """Added to the symbols' scores. Structure stays, as does a name whose letters are allowed."""
    unknown = sorted(alphabet - set(vocabulary.symbols))
    if unknown and alphabet != CROHME:
        hint = "; separate symbols with spaces" if len(lex(unknown[0])) > 1 else ""
        raise OptionError(f"the model has no symbol {unknown[0]}{hint}")
    names = {name for name in FUNCTIONS if set(name[1:]) <= alphabet}
    allowed = alphabet | names | {PADDING, *STRUCTURE}
    return np.array([0 if s in allowed else _FORBIDDEN for s in vocabulary.symbols], np.float32)


def checked_pins(pins: Mapping[int, str], vocabulary: Vocabulary) -> dict[int, str]:
    """With each symbol in the model's own spelling."""
    if not isinstance(pins, Mapping) or not all(
        isinstance(position, Integral) and isinstance(symbol, str)
        for position, symbol in pins.items()
    ):
        raise OptionError("pins must map positions, which are whole numbers, to symbols")
    spelt = {int(position): SYNONYMS.get(symbol, symbol) for position, symbol in pins.items()}
    for symbol in spelt.values():
        if symbol not in vocabulary.symbol_ids or symbol in (PADDING, *STRUCTURE):
            raise OptionError(f'the model has no symbol "{symbol}" to pin')
    return spelt


def filtered(
    step: Step, vocabulary: Vocabulary, alphabet: frozenset[str] | None, pins: Mapping[int, str]
) -> Step:
    """`step`, with only the alphabet's symbols, and with the symbols at some positions pinned."""
    if not (alphabet or pins):
        return step
    bias = alphabet_bias(vocabulary, alphabet) if alphabet else 0

    def filtered_step(tokens: np.ndarray, causal: bool) -> Prediction:
        pinned = [(at, vocabulary.symbol_ids[s]) for at, s in pins.items() if 0 <= at < len(tokens)]
        tokens = tokens.copy()
        for position, symbol in pinned:
            tokens[position, 0] = symbol
        symbols, modifiers = step(tokens, causal)
        symbols = symbols + bias
        for position, symbol in pinned:
            symbols[position] = _FORBIDDEN
            symbols[position, symbol] = 0
        symbols -= symbols.max(1, keepdims=True)
        return Prediction(symbols - np.log(np.exp(symbols).sum(1, keepdims=True)), modifiers)

    return filtered_step
