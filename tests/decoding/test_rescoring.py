import numpy as np
import pytest

from unscrawl.decoding.ngrams import EDGE, Ngrams, stored_ngrams
from unscrawl.decoding.protocol import Prediction
from unscrawl.decoding.rescoring import rescored
from unscrawl.decoding.samplers import Draft
from unscrawl.latex import from_latex
from unscrawl.latex.sat import Token, tokenize
from unscrawl.latex.vocabulary import Vocabulary

VOCABULARY = Vocabulary().grown(map(Token, [*"xz2+1", r"\frac", r"\novel"]))
TEXT = {"x^{2}+1": 30, "z+1": 20, "z^{x}": 1}
NGRAMS = Ngrams.counted((tokenize(from_latex(latex)), count) for latex, count in TEXT.items())


def chosen(tokens, at, rival, chance, weight=0.5):
    """The symbols, if `rival` had that chance at one position."""
    ids = VOCABULARY.encode(tokens)
    chances = np.eye(len(VOCABULARY.symbols))[ids[:, 0]]
    chances[at] *= 1 - chance
    chances[at, VOCABULARY.symbol_ids[rival]] = chance
    draft = Draft(ids, Prediction(np.log(chances + 1e-12), None))
    answer = VOCABULARY.decode(rescored([draft], VOCABULARY, weight, NGRAMS)[-1].tokens)
    assert [token.modifier for token in answer] == [token.modifier for token in tokens]
    return "".join(token.symbol for token in answer)


@pytest.mark.parametrize("history", [(EDGE,) * 3, (EDGE, "x", "^{"), ("1", "1", "1")])
def test_the_chances_of_all_units_add_up_to_one(history, tmp_path):
    NGRAMS.save(tmp_path / "ngrams.npz")
    stored = stored_ngrams(tmp_path / "ngrams.npz")
    chances = np.exp([stored.log_probability(history, unit) for unit in stored.names])
    assert chances.sum() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("rival", "chance", "weight", "symbols"),
    [("2", 0.3, 0.5, "x2+1"), ("2", 0.01, 0.5, "xz+1"), ("2", 0.3, 0, "xz+1")],
)
def test_a_doubtful_symbol_gives_way_to_a_likelier_one(rival, chance, weight, symbols):
    assert chosen(tokenize(from_latex("x^{z}+1")), 1, rival, chance, weight) == symbols


def test_neither_the_structure_nor_a_users_own_symbol_gives_way():
    assert chosen([Token("2"), Token("+")], 0, r"\frac", 0.9) == "2+"
    assert chosen([Token(r"\novel"), Token("+"), Token("1")], 0, "z", 0.4) == r"\novel+1"
