import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pytest

from unscrawl.errors import OptionError
from unscrawl.settings import from_table


@dataclass(frozen=True)
class Part:
    path: Path | None = None
    weight: float = 1.0
    kind: Literal["ink", "print"] = "ink"


@dataclass(frozen=True)
class Whole:
    parts: tuple[Part, ...]
    spare: Part | None = None
    steps: int = 0
    grow: bool = False


def test_a_table_becomes_nested_dataclasses():
    whole = from_table(Whole, {"parts": [{"path": "~/inks", "weight": 2}], "spare": {}})
    assert whole == Whole((Part(Path.home() / "inks", 2.0),), Part())
    assert type(whole.parts[0].weight) is float


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"steps": 1.5}, "run.steps must be a whole number"),
        ({"steps": True}, "run.steps must be a whole number"),
        ({"steps": -1}, "run.steps must be a number, 0 or more"),
        ({"grow": 1}, "run.grow must be true or false"),
        ({"parts": {}}, "run.parts must be a list"),
        ({"spare": "yes"}, "run.spare must be a table"),
        ({"spare": {"weight": float("nan")}}, "run.spare.weight must be a number, 0 or more"),
        ({"spare": {"kind": "chalk"}}, "run.spare.kind must be ink or print"),
        ({"parts": [{}, {"path": 3}]}, "run.parts[1].path must be text"),
        ({"parts": [{"wait": 1}]}, "unknown setting run.parts.wait; choose from path, weight"),
    ],
)
def test_a_mistake_names_its_setting(table, message):
    with pytest.raises(OptionError, match=re.escape(message)):
        from_table(Whole, {"parts": []} | table, where="run")


def test_a_missing_setting_is_named():
    with pytest.raises(OptionError, match=r"missing .*parts"):
        from_table(Whole, {})
