import pytest
from handwriting import glyph_file

TINY = """
output = "{folder}/run"
batch = 8
glyphs = ["{glyphs}"]
{top}

[[data]]
formulas = "{folder}/formulas.txt"
rare = 0

[network]
width = 48
heads = 2
cell_heads = 2
feed_forward = 64
channels = [8, 16, 32, 32]
cell_layers = 1
glyph_layers = 1
decoder_layers = 1

[objective]
autoregressive = 1
fully_masked = 0.3

[optimiser]
learning_rate = 8e-3
warmup_steps = 5
{tables}
"""


@pytest.fixture(scope="session")
def tiny_recipe(tmp_path_factory):
    """Writes the recipe of a tiny but real model, in a new folder."""

    def write(top, tables=""):
        folder = tmp_path_factory.mktemp("tiny")
        (folder / "formulas.txt").write_text("x+2\n3=a\nb^2\n4-y\n")
        text = TINY.format(
            folder=folder.as_posix(), glyphs=glyph_file(folder).as_posix(), top=top, tables=tables
        )
        (folder / "recipe.toml").write_text(text)
        return folder / "recipe.toml"

    return write
