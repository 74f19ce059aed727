"""What the experiments print: Markdown tables, and differences with paired 95% intervals."""

import numpy as np

from unscrawl.evaluation.scores import scores

COMPARED = "ExpRate", "Change", "CER", "Change"


def header(*titles):
    row(*titles)
    print("|---" * len(titles) + "|")


def row(*cells):
    texts = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def paired(before, after, wholes=None):
    """The change in 100 * sum(values) / sum(wholes) over the same samples, and its margin."""
    changes = np.subtract(after, before, dtype=float)
    wholes = np.ones(len(changes)) if wholes is None else np.array(wholes)
    change = changes.sum() / wholes.sum()
    margin = 1.96 * np.linalg.norm(changes - change * wholes) / wholes.sum()
    return f"{100 * change:+.1f} ± {100 * margin:.1f}"


def exprate_change(before, after):
    return paired(*([s.within(0) for s in scored] for scored in (before, after)))


def cer_change(before, after):
    edits = ([s.edits for s in scored] for scored in (before, after))
    return paired(*edits, [len(s.truth) for s in before])


def compared(before, after):
    """The cells under `COMPARED`."""
    figures = scores(after)
    exprate, cer = (figures[key]["percent"] for key in ("exprate", "cer"))
    return exprate, exprate_change(before, after), cer, cer_change(before, after)
