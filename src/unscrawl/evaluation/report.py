"""A page of the worst answers and the commonest confusions, which opens with no network."""

import base64
from collections import Counter
from collections.abc import Sequence
from html import escape

import cv2
import numpy as np

from unscrawl.datasets.dataset import Dataset
from unscrawl.datasets.pages import PageSet
from unscrawl.errors import UnscrawlError
from unscrawl.evaluation.outcomes import Outcome
from unscrawl.evaluation.scores import ScoredSample, scores
from unscrawl.formats import to_mathml
from unscrawl.inputs.sources import only_page
from unscrawl.inputs.writing import Preprocessing, resized
from unscrawl.latex import from_label
from unscrawl.metrics.edits import confusions

_WORST, _COMMONEST = 200, 40
_PAGE_WIDTH = 900
_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>unscrawl evaluation</title>
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 15px system-ui, sans-serif }
body { max-width: 80rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse }
th, td { border-top: 1px solid #8884; padding: .4rem .8rem; text-align: left }
img { max-width: 28rem; display: block } code { overflow-wrap: anywhere }
pre { white-space: pre-wrap; overflow-wrap: anywhere } td { vertical-align: top }
math { font-size: 1.2rem; width: fit-content; margin-bottom: .3rem }
</style>
"""


def report(title: str, scored: Sequence[ScoredSample], dataset: Dataset) -> str:
    """`scored` is in the order of `dataset`."""
    exprate = scores(scored)["exprate"]
    wrong = [n for n, s in enumerate(scored) if not s.within(0)]
    counts = Counter(pair for n in wrong for pair in confusions(scored[n].answer, scored[n].truth))
    common = [[_code(a), _code(b), str(n)] for (a, b), n in counts.most_common(_COMMONEST)]
    worst = sorted(wrong, key=lambda n: -scored[n].edits)[:_WORST]
    cases = [_case(scored[n], dataset[n].content) for n in worst]
    return (
        f"{_HEAD}<h1>{escape(title)}</h1>"
        f"<p>{exprate['count']} of {len(scored)} exactly right ({exprate['percent']}%).</p>"
        f"<h2>Commonest confusions</h2>{_table(['Truth', 'Read as', 'Times'], common)}"
        f"<h2>Worst cases</h2>{_table(['Cleaned ink', 'Truth', 'Answer', 'Edits'], cases)}"
    )


def page_report(title: str, outcomes: Sequence[Outcome], pages: PageSet) -> str:
    """Each page with its lines drawn on it, beside what was read and what is true."""
    rows = [
        [
            _with_lines(sample.content, outcome) + escape(outcome.name),
            *(
                f"<pre>{escape(text)}</pre>"
                for text in (outcome.problem or outcome.answer, outcome.truth)
            ),
        ]
        for outcome, sample in zip(outcomes, pages, strict=True)
    ]
    key = "<p>Lines are numbered, and red if in doubt. Writing that was not read is blue.</p>"
    return f"{_HEAD}<h1>{escape(title)}</h1>{key}{_table(['Page', 'Answer', 'Truth'], rows)}"


def _with_lines(content: bytes, outcome: Outcome) -> str:
    if not (result := outcome.result):
        return ""
    grey, frame, _ = only_page(content, 1).overview
    scale = _PAGE_WIDTH / max(grey.shape)
    width, height = (max(round(side * scale), 1) for side in grey.shape[::-1])
    page = cv2.cvtColor(resized(grey, width, height), cv2.COLOR_GRAY2BGR)
    marks = [
        (line.box, str(number), (0, 160, 0) if line.confidence > 0.3 else (0, 0, 220))
        for number, line in enumerate(result.lines, 1)
    ]
    for box, label, colour in [*marks, *((box, "", (220, 80, 0)) for box in result.unread)]:
        start, end = (scale * frame.apply(np.reshape(box, (2, 2)))).astype(int).tolist()
        cv2.rectangle(page, start, end, colour)
        cv2.putText(page, label, start, cv2.FONT_HERSHEY_PLAIN, 1, colour)
    return _image(page, "jpeg")


def _image(pixels: np.ndarray, kind: str) -> str:
    data = base64.b64encode(cv2.imencode(f".{kind}", pixels)[1].tobytes()).decode()
    return f'<img alt="" src="data:image/{kind};base64,{data}">'


def _case(scored: ScoredSample, content: bytes) -> list[str]:
    outcome = scored.outcome
    answer = escape(outcome.problem) or _typeset(outcome.answer)
    return [
        _picture(content) + escape(outcome.name),
        _typeset(outcome.truth),
        answer,
        str(scored.edits),
    ]


def _picture(content: bytes) -> str:
    try:
        pixels, _ = only_page(content).writing().scaled(Preprocessing(glyph_height=30))
    except UnscrawlError:
        return ""
    return _image(255 - pixels, "png")


def _typeset(latex: str) -> str:
    try:
        return to_mathml(from_label(latex)) + _code(latex)
    except UnscrawlError:
        return _code(latex)


def _code(text: str) -> str:
    return f"<code>{escape(text)}</code>" if text else "<i>nothing</i>"


def _table(headings: list[str], rows: list[list[str]]) -> str:
    lines = ["<th>" + "<th>".join(headings), *("<td>" + "<td>".join(row) for row in rows)]
    return "<table><tr>" + "\n<tr>".join(lines) + "</table>"
