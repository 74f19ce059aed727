"""`unscrawl sheet`"""

from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from unscrawl.cli.messages import needs_extra

_WIDTH, _GAP = 1600, 6


def sheet(
    recipe: Annotated[Path, Argument(help="A TOML recipe.")],
    output: Annotated[Path, Argument(help="The PNG file to write.")],
    count: Annotated[int, Option(min=1, max=500, help="Examples from each source.")] = 24,
    seed: Annotated[int, Option(min=0)] = 0,
) -> None:
    """Draw a sheet of a recipe's training pictures, real and synthetic, a band for each source."""
    from PIL import Image, ImageDraw

    from unscrawl.data.stream import Mixture

    with needs_extra("train"):
        from unscrawl.training.recipe import Recipe

    settings = Recipe.load(recipe)
    mixture = Mixture(settings.data, settings.glyphs, settings.preprocessing)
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
