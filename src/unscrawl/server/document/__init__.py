"""Lines of Markdown, read or typed, as a whole file. Each kind has a module with `write`."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from unscrawl.server.document import docx, md, tex, typ
from unscrawl.server.document.lines import Line, parsed


class Kind(NamedTuple):
    media_type: str
    write: Callable[[list[Line]], bytes]


FILES = {
    "md": Kind("text/markdown", md.write),
    "tex": Kind("text/x-tex", tex.write),
    "typ": Kind("text/plain", typ.write),
    "docx": Kind(f"{docx.WORD_TYPE}.document", docx.write),
}


def exported(lines: Iterable[str], extension: str) -> bytes:
    return FILES[extension].write([line for line in map(parsed, lines) if line.spans])
