"""Files that give a formula for each name: labels, and other systems' predictions."""

import csv
import io
import json
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from unscrawl.errors import DatasetError

_NAME_HEADINGS = {"name", "file", "filename", "file name", "file_name", "image", "path", "id"}
_TITLE_ROWS = 8
_QUOTED = re.compile(r'"(?:[^"]|"")*"')


def read_labels(data: bytes, file_name: str) -> list[tuple[str, str]]:
    """(name, LaTeX) pairs from text, TSV, CSV or JSON lines in UTF-8."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise DatasetError(f'{file_name}: not UTF-8 text; save it as "CSV UTF-8"') from None
    reader = {".csv": _csv_rows, ".jsonl": _json_rows}.get(
        PurePosixPath(file_name).suffix.lower(), _text_rows
    )
    try:
        rows = [(name.strip(), latex.strip()) for name, latex in reader(text)]
    except (csv.Error, ValueError, KeyError, TypeError, AttributeError) as error:
        raise DatasetError(f"{file_name}: not a list of names and formulas ({error})") from None
    for number, row in enumerate(rows[:_TITLE_ROWS]):
        named = [cell.lower() in _NAME_HEADINGS for cell in row]
        if any(named):
            rows = [(a, b) if named[0] else (b, a) for a, b in rows[number + 1 :]]
            break
    return [(name.replace("\\", "/"), latex) for name, latex in rows if name]


def _text_rows(text: str) -> Iterator[tuple[str, str]]:
    separator = "\t" if "\t" in text else " "
    for line in text.splitlines():
        name, _, latex = line.strip(" ").partition(separator)
        yield _unquoted(name), _unquoted(latex.strip())


def _unquoted(cell: str) -> str:
    """Spreadsheets quote a tab-separated cell that holds a comma or a quotation mark."""
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _csv_rows(text: str) -> Iterator[tuple[str, str]]:
    # A formula may hold any separator, but the first one on a line follows a name.
    text = re.sub(r"\Asep=.\s+", "", text)
    firsts = re.findall(r'^(?:"[^"]*"|[^,;\t\r\n]*)([,;\t])', text, re.MULTILINE)
    separator = max(",;\t", key=firsts.count)
    for number, row in enumerate(csv.reader(io.StringIO(text, None), delimiter=separator), 1):
        if any(cell.strip() for cell in row[2:]):
            raise ValueError(
                f"line {number} has over two columns; quote a formula with {separator}"
            )
        if row:
            yield row[0], "".join(row[1:])


def _json_rows(text: str) -> Iterator[tuple[str, str]]:
    for line in filter(str.strip, text.splitlines()):
        record = json.loads(line)
        yield record["name"], record["tex"] if "tex" in record else record["latex"]
