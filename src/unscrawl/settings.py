"""Frozen dataclasses from the tables of a TOML or JSON file, with clear errors for mistakes."""

import math
import re
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any, get_args, get_type_hints

import msgspec

from unscrawl.errors import OptionError

_WANTED = {
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "str": "text",
    "array": "a list",
    "object": "a table",
}
"""msgspec's names for types, in the words of someone who writes a recipe."""


def from_table[T](kind: type[T], table: Any, where: str = "") -> T:
    """An instance of the dataclass `kind`. `where` is the table's own name, for messages."""
    _refuse_strays(kind, table, where)
    try:
        return msgspec.convert(table, kind, dec_hook=_path)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$")
        name = (where + place.removesuffix("`")).lstrip(".") or "the top level"
        if expected := re.match(rf"Expected `({'|'.join(_WANTED)})( \| null)?`", problem):
            raise OptionError(f"{name} must be {_WANTED[expected[1]]}") from None
        raise OptionError(f"{name}: {problem}") from None


def _path(_: type, value: Any) -> Path:
    if not isinstance(value, str):
        raise TypeError("Expected `str`")
    return Path(value).expanduser()


def _refuse_strays(kind: Any, value: Any, where: str) -> None:
    """msgspec lets unknown keys and negative numbers pass, and does not list a `Literal`."""
    while choices := get_args(kind):  # Into `X | None` and `tuple[X, ...]`.
        if isinstance(choices[0], str) and isinstance(value, str) and value not in choices:
            raise OptionError(f"{where} must be {' or '.join(choices)}")
        kind = choices[0]
    if isinstance(value, int | float) and not 0 <= value < math.inf:
        raise OptionError(f"{where} must be a number, 0 or more")
    if isinstance(value, list):
        for item in value:
            _refuse_strays(kind, item, where)
    elif isinstance(value, dict) and is_dataclass(kind):
        hints = get_type_hints(kind)
        for key, inner in value.items():
            name = f"{where}.{key}".lstrip(".")
            if key not in hints:
                raise OptionError(f"unknown setting {name}; choose from {', '.join(hints)}")
            _refuse_strays(hints[key], inner, name)
