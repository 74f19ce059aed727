"""Whether what the text recogniser read is in the Latin script.

It reads another script, and above all a cursive one, as the Latin letters that look most like it.
"""

import math
import re

from unscrawl.lexicon import is_listed

# Log-odds for another script, by logistic regression: on the words of the validation writers, and
# on phrases in 20 languages set in typefaces that imitate handwriting.
_AT_FIRST = -2.3
_FOR_EACH = {
    re.compile("[a-z]"): 0.09,
    re.compile("[dfhlstvw]"): -1.45,  # A third of Latin prose, but seldom mimicked by Cyrillic.
    re.compile("(?<=[a-z])[A-Z0-9]|(?<=[0-9])[A-Za-z]"): 1.04,
}
_FOR_A_LETTER_OF_A_LISTED_WORD, _FOR_DOUBT, _FOR_A_FOREIGN_FRAME = -0.5, 0.28, 1.21
_WORD = re.compile(r"[^\W_]{3,}")


def chance_of_latin(seen: str, doubt: float, foreign: float) -> float:
    """`seen` is the best path through the Latin letters, and `doubt` its negative log-probability.

    `foreign` is the probability that went to other letters, summed over the frames.
    """
    listed = sum(len(word) for word in _WORD.findall(seen) if is_listed(word.lower()))
    odds = _AT_FIRST + _FOR_DOUBT * doubt + _FOR_A_FOREIGN_FRAME * foreign
    odds += _FOR_A_LETTER_OF_A_LISTED_WORD * listed
    odds += sum(weight * len(pattern.findall(seen)) for pattern, weight in _FOR_EACH.items())
    return (1 - math.tanh(odds / 2)) / 2
