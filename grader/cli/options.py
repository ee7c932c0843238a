"""Arguments and options that several commands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)
INPUT_FILE = click.Path(path_type=Path, exists=True, dir_okay=False)

course = click.option(
    "--course",
    "course_folder",
    type=PATH,
    metavar="DIR",
    help="The course. [default: this folder if it is one, else the shipped course]",
)
seed = click.option(
    "--seed", default=0, show_default=True, metavar="N", help="Picks the random cases."
)
results = click.argument("results", type=PATH)
out_file = click.option(
    "--out", type=PATH, required=True, metavar="FILE", help="The file to write."
)
