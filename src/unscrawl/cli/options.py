"""The options that several commands share."""

from collections.abc import Callable
from pathlib import Path

import click

PATH = click.Path(path_type=Path, readable=False)

model = click.option("--model", type=PATH, help="A model folder, instead of the bundled model.")
threads = click.option("--threads", type=int, help="Default: every core.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def reading[C: Callable](command: C) -> C:
    """The arguments of `Recognizer.load`."""
    symbols = 'Limit the alphabet: "crohme", or symbols separated by spaces or commas.'
    decoding = "hybrid, autoregressive, mask-predict or random. Default: the model's best."
    for option in (
        threads,
        click.option("--steps", type=int, help="Decode by diffusion, in at most this many steps."),
        click.option("--decoding", help=decoding),
        click.option("--symbols", help=symbols),
        model,
    ):
        command = option(command)
    return command
