"""The `grader` command. Each command imports what it needs when it runs, so `--help` is instant."""

import gc
import sys

import click

from grader import __version__
from grader.cli import adjust, author, canvas, export, grade, publish, serve
from grader.cli.terminal import harmless
from grader.errors import GraderError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="grader")
def grader() -> None:
    """Grade Python assignments. Start with `grader demo`."""


grader.add_command(grade.demo)
grader.add_command(grade.grade)
grader.add_command(grade.doctor)
grader.add_command(grade.similar)
grader.add_command(author.new)
grader.add_command(author.verify)
grader.add_command(publish.release)
grader.add_command(serve.serve)
grader.add_command(adjust.override)
grader.add_command(adjust.mark)
grader.add_command(adjust.late)
grader.add_command(adjust.drop)
grader.add_command(adjust.dismiss)
grader.add_command(adjust.zero)
grader.add_command(canvas.post)
grader.add_command(export.export)
export.export.add_command(publish.gradescope)


def main(arguments: list[str] | None = None) -> int:
    # A full collection visits every record of the class and frees almost nothing. At the usual rate
    # they made 10,000 students cost more than ten times as much as 1,000.
    gc.set_threshold(*gc.get_threshold()[:2], 1000)
    try:
        return int(grader.main(arguments, "grader", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "grader"
        return _fail(f"{error.format_message()} See `{command} --help`.", error.exit_code)
    except click.Abort:
        return _fail("Interrupted. Run the same command again to continue.", 130)
    except GraderError as error:
        return _fail(str(error), error.exit_status)
    except UnicodeEncodeError:
        if sys.getfilesystemencoding() == "utf-8":
            raise
        return _fail("This locale cannot write a name. Set PYTHONUTF8=1, and run it again.", 1)
    except OSError as error:
        subject = f"{error.filename}: " if error.filename else ""
        return _fail(f"{subject}{error.strerror or error}. Fix that, and run the command again.", 1)


def _fail(message: str, status: int) -> int:
    print(f"grader: {harmless(' '.join(message.splitlines()))}", file=sys.stderr)
    return status
