"""Each line of a picture in turn: encode, decode, and put the results together."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

import numpy as np

from unscrawl.decoding.options import STEPS, Options, filtered
from unscrawl.decoding.protocol import Runtime
from unscrawl.decoding.samplers import METHODS, Task
from unscrawl.errors import NoHandwritingError
from unscrawl.inputs.sources import Page
from unscrawl.model_folder import Manifest
from unscrawl.reading.answers import Decoded, result_of
from unscrawl.reading.layout import layout_of
from unscrawl.reading.lines import assembled
from unscrawl.reading.pieces import Piece
from unscrawl.reading.scales import encoded_at_best_scale
from unscrawl.result import Result, mapped_box

_POSITIONS_A_PIECE = 10_000


@dataclass(frozen=True)
class Reader:
    manifest: Manifest
    runtime: Runtime

    def read(self, page: Page, options: Options, pins: Mapping[int, str]) -> Result:
        encode = partial(
            encoded_at_best_scale, runtime=self.runtime, preprocessing=self.manifest.preprocessing
        )
        layout = layout_of(page, encode, options.tell_print)
        rows, starts, none_lost = [], count(0, _POSITIONS_A_PIECE), layout.trust
        for pieces in layout.rows:
            row = []
            for piece, start in zip(pieces, starts, strict=False):
                if page.penned:  # However neat it looks.
                    piece = piece._replace(printed=False)
                decoded = self._decoded(piece, options, {at - start: s for at, s in pins.items()})
                try:
                    result = result_of(decoded, self.manifest, options.alphabet())
                    row.append(_placed(result, piece, start))
                    layout.unread += (mapped_box(piece.to_source, box) for box in result.unread)
                except NoHandwritingError:  # Ink that was read as nothing may have been a line.
                    none_lost *= float(self.manifest.formula_calibration(decoded.probability))
                    corners = np.array([(0, 0), piece.writing.ink.shape[::-1]])
                    layout.unread.append(
                        mapped_box(piece.to_source, piece.writing.frame.undo(corners))
                    )
            rows.append(row)
        if not any(rows):
            raise NoHandwritingError
        result = assembled(list(filter(None, rows)), none_lost)
        return replace(result, turn=layout.turn, unread=tuple(layout.unread))

    def _decoded(self, piece: Piece, options: Options, pins: Mapping[int, str]) -> Decoded:
        encoded, vocabulary = piece.encoded, self.manifest.vocabulary
        step = filtered(encoded.step, vocabulary, options.alphabet(), pins)
        task = Task(step, encoded.encoding.length, vocabulary, options.steps or STEPS)
        method = METHODS[options.method(self.manifest.decoding)]
        return Decoded(encoded.encoding, encoded.frame, list(method(task)), piece.writing)


def _placed(result: Result, piece: Piece, start: int) -> Result:
    """With its boxes in the source's coordinates, and its positions counted from `start`."""
    symbols = result.symbols
    if start or not np.array_equal(piece.to_source, np.eye(3)):
        symbols = tuple(
            replace(s, box=mapped_box(piece.to_source, s.box), position=start + s.position)
            for s in symbols
        )
    return replace(result, symbols=symbols, printed=piece.printed)
