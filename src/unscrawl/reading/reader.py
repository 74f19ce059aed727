"""Each line of a picture in turn: encode, decode, and put the results together."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from threading import main_thread

import numpy as np

from unscrawl.decoding.options import STEPS, Options, filtered
from unscrawl.decoding.protocol import Runtime
from unscrawl.decoding.rescoring import rescored
from unscrawl.decoding.samplers import METHODS, Task
from unscrawl.errors import NoHandwritingError
from unscrawl.inputs.sources import Page
from unscrawl.model_folder import Manifest
from unscrawl.reading.answers import Decoded, result_of
from unscrawl.reading.layout import layout_of
from unscrawl.reading.lines import assembled
from unscrawl.reading.omissions import omissions
from unscrawl.reading.pieces import Piece
from unscrawl.reading.scales import encoded_at_best_scale
from unscrawl.result import Result, box_round, mapped_box

_POSITIONS_A_PIECE = 10_000
_TRUST_IN_A_PART = 0.5


@dataclass(frozen=True)
class Reader:
    manifest: Manifest
    runtime: Runtime
    threads: int = 1
    """How many lines of one page may be read at once."""

    def read(self, page: Page, options: Options, pins: Mapping[int, str]) -> Result:
        preprocessing = self.manifest.preprocessing
        encode = partial(encoded_at_best_scale, runtime=self.runtime, preprocessing=preprocessing)
        layout = layout_of(page, encode, self._each, options.tell_print)
        pieces = [piece for row in layout.rows for piece in row]
        starts = count(0, _POSITIONS_A_PIECE)

        def read(piece: Piece, start: int) -> Result | float:
            """If it is read as nothing, the chance that it was no line of writing."""
            decoded = self._decoded(piece, options, {at - start: s for at, s in pins.items()})
            try:
                result = result_of(decoded, self.manifest, options.alphabet())
            except NoHandwritingError:
                return float(self.manifest.formula_calibration(decoded.probability))
            if lost := omissions(piece, result):
                confidence = round(_TRUST_IN_A_PART * result.confidence, 4)
                result = replace(result, confidence=confidence, unread=(*result.unread, *lost))
            # A pen's strokes are not print, however neat they look.
            return _placed(result, piece._replace(printed=False) if page.penned else piece, start)

        outcomes = iter(self._each(lambda p: read(*p), list(zip(pieces, starts, strict=False))))
        rows, none_lost = [], layout.trust
        for row in layout.rows:
            rows.append(results := list[Result]())
            for piece, outcome in zip(row, outcomes, strict=False):
                if isinstance(outcome, Result):
                    results.append(outcome)
                    boxes = outcome.unread
                else:
                    none_lost *= outcome
                    corners = np.array([(0, 0), piece.writing.ink.shape[::-1]])
                    boxes = (box_round(piece.writing.frame.undo(corners)),)
                layout.unread += (mapped_box(piece.to_source, box) for box in boxes)
        if not any(rows):
            raise NoHandwritingError
        result = assembled(list(filter(None, rows)), none_lost)
        return replace(result, turn=layout.turn, unread=tuple(layout.unread))

    def _each[T, U](self, function: Callable[[T], U], items: Sequence[T]) -> list[U]:
        # No thread can be started once a program's main thread has ended.
        if min(self.threads, len(items)) < 2 or not main_thread().is_alive():
            return list(map(function, items))
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(function, items))

    def _decoded(self, piece: Piece, options: Options, pins: Mapping[int, str]) -> Decoded:
        encoded, vocabulary = piece.encoded, self.manifest.vocabulary
        step = filtered(encoded.step, vocabulary, options.alphabet(), pins)
        task = Task(step, encoded.encoding.length, vocabulary, options.steps or STEPS)
        method = METHODS[options.method(self.manifest.decoding)]
        drafts = rescored(list(method(task)), vocabulary, self.manifest.ngram_weight)
        return Decoded(encoded.encoding, encoded.frame, drafts, piece.writing)


def _placed(result: Result, piece: Piece, start: int) -> Result:
    """With its boxes in the source's coordinates, and its positions counted from `start`."""
    symbols = result.symbols
    if start or not np.array_equal(piece.to_source, np.eye(3)):
        symbols = tuple(
            replace(s, box=mapped_box(piece.to_source, s.box), position=start + s.position)
            for s in symbols
        )
    return replace(result, symbols=symbols, printed=piece.printed)
