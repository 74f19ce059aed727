"""Token edit distance, after both sides are spelt the same way."""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from unscrawl.errors import LatexError
from unscrawl.latex import from_label, from_latex, to_tokens
from unscrawl.latex.parser import lex


def normalised_tokens(latex: str, label: bool = False) -> tuple[list[str], bool]:
    """The tokens, and whether `latex` parses. What does not parse is only split."""
    try:
        return to_tokens((from_label if label else from_latex)(latex)), True
    except LatexError:
        return lex(latex), False


def edit_distance(answer: Sequence[str], truth: Sequence[str]) -> int:
    return Levenshtein.distance(answer, truth)


def lined_up(tokens: Sequence[str], others: Sequence[str]) -> list[bool]:
    """Whether each of `tokens` is matched in the cheapest alignment with `others`."""
    blocks = Levenshtein.opcodes(tokens, others)
    return [block.tag == "equal" for block in blocks for _ in range(block.src_start, block.src_end)]


def confusions(answer: Sequence[str], truth: Sequence[str]) -> list[tuple[str, str]]:
    """Each run of tokens in the truth that was misread, with what it was read as."""
    return [
        (
            " ".join(truth[edit.src_start : edit.src_end]),
            " ".join(answer[edit.dest_start : edit.dest_end]),
        )
        for edit in Levenshtein.opcodes(truth, answer)
        if edit.tag != "equal"
    ]
