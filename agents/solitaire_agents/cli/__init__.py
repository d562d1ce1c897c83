"""The command `solitaire-rl`."""

import os
import sys
from typing import Annotated

import typer

from solitaire_agents.cli import evaluate, play, record, solve, train, watch
from solitaire_agents.jobs import WorkerError
from solitaire_env import __version__
from solitaire_env.errors import MissingExtraError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    train.demo,
    train.train,
    evaluate.evaluate,
    solve.solve,
    play.play,
    watch.watch,
    record.record,
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"solitaire-env {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Train, evaluate and watch agents for Pyramid Builder and Triangle Scorpion.

    Start with: solitaire-rl demo
    """


def main() -> None:
    # Matrices here are small: more threads only contend, and could change the order of sums.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    try:
        app()
    except (ValueError, OSError, MissingExtraError, WorkerError) as error:
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}"
        print(f"error: {message}", file=sys.stderr)
        sys.exit(2)
