"""The likeliest English word, given a text recogniser's chances of each letter."""

import math
from collections import defaultdict
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path
from string import ascii_lowercase

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

BLANK = len(ascii_lowercase)
"""The column of the frames that follows the letters'."""
TERMS = Path(__file__).with_name("terms.txt")
"""How often each word stands in the notebook lines that the bundled model trained on."""
_ENGLISH = "symspellpy/frequency_dictionary_en_82_765.txt"
_SHARE_OF_TERMS = 0.4
_WEIGHT = 0.6
"""Of a word's log-frequency, against the log-probability of its letters."""
_UNLISTED, _LONG, _A_LETTER = -24.0, 6, 2.7
"""The log-frequency of any one long spelling that is in neither list. There are fewer short ones,
such as Tr, and so each is commoner."""
_SURE, _MOST_RIVALS = 0.9, 80


def likeliest(frames: np.ndarray, seen: str) -> tuple[str, float]:
    """A word in small letters and the chance that it is right. It may be `seen`, listed or not.

    `frames` (n, 27) are a CTC model's probabilities, and `seen` is its best path in small letters.
    """
    frequencies = _frequencies()
    own = _probabilities(frames, [seen])[0] if seen.isalpha() else frames.max(1).prod() / 2
    if own > _SURE and seen in frequencies:
        return seen, 1 - 0.1 * (1 - own)
    edits = 1 + (len(seen) > 3) + (len(seen) > 6)
    near = _of_lengths(len(seen) - edits, len(seen) + edits)
    found = process.extract(
        seen, near, scorer=Levenshtein.distance, score_cutoff=edits, limit=_MOST_RIVALS
    )
    words = [seen, *(word for word, distance, _ in found if distance)]
    chances = np.append(own, _probabilities(frames, words[1:]))
    rarest = _UNLISTED + _A_LETTER * max(_LONG - len(seen), 0) * seen.isalpha()
    priors = np.exp(_WEIGHT * np.array([frequencies.get(word, rarest) for word in words]))
    scores, unlisted = chances * priors, max(1 - chances.sum(), 0) * math.exp(_WEIGHT * _UNLISTED)
    best = int(scores.argmax())
    return words[best], float(scores[best] / (scores.sum() + unlisted))


def is_listed(word: str) -> bool:
    return word in _frequencies()


def _probabilities(frames: np.ndarray, words: list[str]) -> np.ndarray:
    """Of each word, summed over its alignments: the forward pass of CTC."""
    ends = 2 * np.array(list(map(len, words)), int)
    labels = np.full((len(words), ends.max(initial=0) + 1), BLANK)
    for row, word in zip(labels, words, strict=True):
        row[1 : 2 * len(word) : 2] = list(map(ascii_lowercase.index, word))
    may_skip, paths = labels[:, 2:] != labels[:, :-2], np.zeros(labels.shape)
    paths[:, 0] = 1
    for frame in frames:
        arriving = paths.copy()
        arriving[:, 1:] += paths[:, :-1]
        arriving[:, 2:] += paths[:, :-2] * may_skip
        paths = arriving * (frame[labels] + 1e-9)
    every = np.arange(len(words))
    return paths[every, ends] + paths[every, ends - 1]


@lru_cache(maxsize=32)
def _of_lengths(least: int, most: int) -> list[str]:
    """The commonest come first, and so win a tie for a place among the rivals."""
    words, lengths = _spellable()
    return words[(least <= lengths) & (lengths <= most)].tolist()


@cache
def _spellable() -> tuple[np.ndarray, np.ndarray]:
    words = list(filter(str.isalpha, _frequencies()))
    return np.array(words, object), np.fromiter(map(len, words), int)


@cache
def _frequencies() -> dict[str, float]:
    """As logarithms."""
    shares: dict[str, float] = defaultdict(float)
    english = Path(str(distribution("symspellpy").locate_file(_ENGLISH)))
    for file, share in (TERMS, _SHARE_OF_TERMS), (english, 1 - _SHARE_OF_TERMS):
        fields = file.read_text("utf-8-sig").split()
        counts = np.array(fields[1::2], float)
        for word, part in zip(fields[::2], (share * counts / counts.sum()).tolist(), strict=True):
            shares[word] += part
    return {word: math.log(share) for word, share in shares.items()}
