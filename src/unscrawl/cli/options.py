"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Model = Annotated[Path | None, Option(help="A model folder, instead of the bundled model.")]
Symbols = Annotated[
    str | None,
    Option(help='Limit the alphabet: "crohme", or symbols separated by spaces or commas.'),
]
Decoding = Annotated[
    str | None, Option(help="autoregressive, mask-predict or random. Default: the model's best.")
]
Steps = Annotated[int | None, Option(help="The most refinement steps of diffusion.")]
Threads = Annotated[int | None, Option(help="Default: every core.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
