import click

release = click.Command("release")
gradescope = click.Command("gradescope")
