"""`unscrawl compare`"""

import json
from pathlib import Path

import click

from unscrawl.cli import options


# A formula may start with a minus sign.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("answer")
@click.argument("truth")
@options.as_json
@click.option("--picture", type=options.PATH, help="Draw both as a PNG, differences in red.")
@click.option("--paper", is_flag=True, help="The score exactly as published.")
@click.option("--rows", is_flag=True, help="Compare rows instead of columns.")
@click.option("--keep-blanks", is_flag=True, help="Count blank columns.")
@click.option("--dpi", default=150, show_default=True)
def compare(
    answer: str,
    truth: str,
    as_json: bool,
    picture: Path | None,
    paper: bool,
    rows: bool,
    keep_blanks: bool,
    dpi: int,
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
