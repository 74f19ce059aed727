from itertools import groupby, product
from string import ascii_lowercase

import numpy as np
import pytest

from unscrawl.lexicon import BLANK, _probabilities, likeliest


def frames(*choices):
    """A blank follows each frame. One such as `"a.7 o.3"` is in doubt."""
    rows = np.zeros((2 * len(choices), BLANK + 1))
    rows[1::2, BLANK] = 1
    for row, choice in zip(rows[::2], choices, strict=True):
        for letter in choice.split():
            row[ascii_lowercase.index(letter[0])] = float(letter[1:] or 1)
    return rows


def test_a_words_probability_is_the_sum_over_its_alignments():
    chances, columns = np.zeros((5, BLANK + 1)), [0, 1, BLANK]
    chances[:, columns] = np.random.default_rng(0).dirichlet(np.ones(3), 5)
    words = dict.fromkeys(["a", "ab", "aa", "abba", "bab"], 0.0)
    for path in product(columns, repeat=5):
        word = "".join(ascii_lowercase[n] for n, _ in groupby(path) if n != BLANK)
        if word in words:
            words[word] += chances[range(5), path].prod()
    assert _probabilities(chances, list(words)) == pytest.approx(list(words.values()), rel=1e-5)


def test_a_doubtful_letter_gives_way_to_a_known_word():
    word, chance = likeliest(frames(*"dimens", "t.8 i.2", *"on"), "dimenston")
    assert word == "dimension" and chance > 0.95


@pytest.mark.parametrize("word", ["nullstellen", "gerade", "dimenston", "form"])
def test_what_is_plainly_written_stays_whether_or_not_it_is_english(word):
    assert likeliest(frames(*word), word)[0] == word


def test_letters_that_are_all_in_doubt_and_make_no_word_get_little_confidence():
    assert likeliest(frames(*(f"{c}.5 q.25 j.25" for c in "zxkvwz")), "zxkvwz")[1] < 0.1


@pytest.mark.parametrize(("word", "rival"), [("tr", "o"), ("grav", "y")])
def test_a_short_name_outweighs_a_faint_chance_of_a_common_word(word, rival):
    assert likeliest(frames(*word[:-1], f"{word[-1]}.997 {rival}.003"), word)[0] == word
