"""`unscrawl sheet`"""

from itertools import islice
from pathlib import Path

import click

from unscrawl.cli import options
from unscrawl.cli.messages import needs_extra
from unscrawl.cli.outputs import check_output

_WIDTH, _GAP = 1600, 6


@click.command()
@click.argument("recipe", type=options.PATH)
@click.argument("output", type=options.PATH)
@click.option("--count", type=click.IntRange(1, 500), default=24, help="Pictures from each source.")
@click.option("--seed", type=click.IntRange(0), default=0)
def sheet(recipe: Path, output: Path, count: int, seed: int) -> None:
    """Draw a sheet of a recipe's training pictures, real and synthetic, a band for each source."""
    from PIL import Image, ImageDraw

    with needs_extra("train"):
        from unscrawl.synthesis.stream import Mixture
        from unscrawl.training.recipe import Recipe

    settings = Recipe.load(recipe)
    sources = [v for source in settings.data for v in vars(source).values() if isinstance(v, Path)]
    check_output(output, [recipe, *settings.glyphs, *sources])
    mixture = Mixture(settings.data, settings.glyphs, settings.preprocessing, settings.typefaces)
    tiles, titles, bottom = [], [], 0
    for number, source in enumerate(settings.data):
        titles.append(((_GAP, bottom + _GAP), source.name))
        examples = islice(mixture.examples([seed], only=number), count)
        x, y = _GAP, bottom + 28
        for pixels in sorted((example.pixels for example in examples), key=len):
            if x + pixels.shape[1] > _WIDTH and x > _GAP:
                x, y = _GAP, bottom
            tiles.append((Image.fromarray(255 - pixels), (x, y)))
            x, bottom = x + pixels.shape[1] + _GAP, y + len(pixels) + _GAP
    page = Image.new("L", (_WIDTH, bottom), 200)
    for tile, place in tiles:
        page.paste(tile, place)
    for place, title in titles:
        ImageDraw.Draw(page).text(place, title, 0, font_size=16)
    page.save(output, "PNG")
