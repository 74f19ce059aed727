"""The letters in a line of words, read by PP-OCR's text recogniser, which is loaded on demand."""

import math
import re
import threading
import unicodedata
from functools import cache
from importlib.util import find_spec
from itertools import repeat
from pathlib import Path
from string import ascii_letters
from typing import NamedTuple

import numpy as np

from unscrawl.errors import ModelError
from unscrawl.inputs.writing import resized
from unscrawl.latin import chance_of_latin
from unscrawl.lexicon import BLANK, likeliest
from unscrawl.sessions import open_session

_MODEL = "models/PP-OCRv6_rec_small.onnx"
_HEIGHT, _WIDEST, _MARGIN = 48, 2400, 8
_SQUEEZE = 0.85
"""Handwriting is broader than the print that it learnt on, and reads as well a little narrower."""
_WORD = re.compile(r"\b(?:[A-Za-z]{2,}|(?=\w*[A-Za-z]{3})[A-Za-z0-9]+)\b")
"""In a long word, a digit is likely a misread letter."""
_ODDS_OF_SMALL = 8
"""By hand, c, s or w hardly differs from its capital, and far more words start with a small one."""
_DOUBTFUL, _TRIM = 0.5, 0.11
_LOADING = threading.Lock()


class Letter(NamedTuple):
    text: str
    x: float
    """Its middle, in the pixels of the picture."""
    probability: float


def spell(ink: np.ndarray) -> list[Letter]:
    """The letters and spaces in a map of ink that holds one line of Latin script, or none."""
    with _LOADING:
        speller = _speller()
    return speller(ink)


def spell_with_care(ink: np.ndarray) -> list[Letter]:
    """A doubtful line is read again from closer up, since the height sways the reading much."""
    first, trim = spell(ink), int(_TRIM * len(ink))
    if not first or _chance(first) > _DOUBTFUL:  # Another script gets no second chance.
        return first
    return max(first, spell(ink[trim : len(ink) - trim]), key=_chance)


def _chance(letters: list[Letter]) -> float:
    return math.prod(letter.probability for letter in letters) if letters else 0.0


class _Speller:
    def __init__(self) -> None:
        # Only the file is used: importing its package is slow, and that may download models.
        if not ((package := find_spec("rapidocr")) and package.origin):
            raise ModelError("reading words needs the rapidocr package; reinstall unscrawl")
        path = Path(package.origin).parent / _MODEL
        self._session = open_session(path.read_bytes(), threads=1)
        characters = self._session.get_modelmeta().custom_metadata_map["character"]
        classes = ["", *characters.splitlines(), " "]
        self._kept = [number for number, text in enumerate(classes) if _is_latin(text)]
        self._texts = [classes[number] for number in self._kept]
        columns = {c: n % BLANK for n, c in enumerate(ascii_letters)} | {"": BLANK, " ": BLANK}
        self._folding = np.equal.outer([columns.get(t, -1) for t in self._texts], range(BLANK + 1))

    def __call__(self, ink: np.ndarray) -> list[Letter]:
        height, width = ink.shape
        scaled_width = min(max(round(_SQUEEZE * width * _HEIGHT / height), 8), _WIDEST)
        line = np.pad(resized(ink, scaled_width, _HEIGHT), ((0, 0), (_MARGIN, _MARGIN)))
        pixels = np.tile(1 - line / np.float32(127.5), (1, 3, 1, 1))
        # Other scripts keep their share, so that a word in one is read with no confidence.
        scores = self._session.run(None, {"x": pixels})[0][0][:, self._kept]
        middles = (np.arange(len(scores)) + 0.5) * line.shape[1] / len(scores) - _MARGIN
        return self._decoded(scores, middles * width / scaled_width)

    def _decoded(self, scores: np.ndarray, middles: np.ndarray) -> list[Letter]:
        """The best path through `scores` (frames, classes), with its words checked for spelling."""
        best = scores.argmax(1)
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        chances = np.maximum.reduceat(scores.max(1), starts)[best[starts] > 0]
        starts = starts[best[starts] > 0]
        text = "".join(self._texts[number] for number in best[starts])
        doubt = -np.log(scores.max(1) + 1e-9).sum(dtype=float)
        latin = chance_of_latin(text, doubt, foreign=len(scores) - scores.sum(dtype=float))
        if latin < 0.5:
            return []
        letters = list(map(Letter, text, middles[starts].tolist(), chances.tolist(), strict=True))
        limits = np.array([-1, *starts, len(scores)])
        for match in reversed(list(_WORD.finditer(text))):
            first, last = match.span()
            frames = scores[limits[first] + 1 : limits[last + 1]] @ self._folding
            seen, initial = match[0], np.s_[starts[first] : limits[first + 2]]
            word, chance = likeliest(frames, seen.lower())
            if seen.istitle():
                small = scores[initial, self._texts.index(seen[0].lower())]
                if _ODDS_OF_SMALL * small[best[initial] > 0].max() > chances[first]:
                    seen = seen.lower()
            places = np.linspace(letters[first].x, letters[last - 1].x, len(word)).tolist()
            each = repeat(chance ** (1 / len(word)))
            letters[first:last] = map(Letter, _cased(word, seen), places, each, strict=False)
        return [
            c._replace(probability=c.probability * latin ** (1 / len(letters))) for c in letters
        ]


def _cased(word: str, seen: str) -> str:
    if word == seen.lower():
        return seen
    if sum(map(str.isupper, seen)) > 0.6 * len(seen):
        return word.upper()
    return word.capitalize() if seen[0].isupper() else word


_speller = cache(_Speller)


def _is_latin(text: str) -> bool:
    return text.isascii() or (len(text) == 1 and unicodedata.name(text, "").startswith("LATIN"))
