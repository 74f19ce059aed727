"""`unscrawl compare`"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from unscrawl.cli.options import Json


def compare(
    answer: Annotated[str, Argument(help="LaTeX. It scores 0 if it cannot be rendered.")],
    truth: Annotated[str, Argument(help="LaTeX.")],
    as_json: Json = False,
    picture: Annotated[Path | None, Option(help="Draw both as a PNG, differences in red.")] = None,
    paper: Annotated[bool, Option("--paper", help="The score exactly as published.")] = False,
    rows: Annotated[bool, Option("--rows", help="Compare rows instead of columns.")] = False,
    keep_blanks: Annotated[bool, Option("--keep-blanks", help="Count blank columns.")] = False,
    dpi: int = 150,
) -> None:
    """Score how alike two formulas look, from 0 to 1 (the image matching score)."""
    from PIL import Image

    from unscrawl.metrics.ims import Matching

    matching = Matching(paper, "rows" if rows else "columns", keep_blanks, dpi)
    both = matching.renderable(answer, truth)
    score = round(matching.score(*both), 4)
    if picture:
        Image.fromarray(matching.picture(*both)).save(picture, "PNG")
    print(json.dumps({"ims": score}) if as_json else score)
