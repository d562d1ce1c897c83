"""The commands of `solitaire-rl`, and how a mistake ends one."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer
from threadpoolctl import threadpool_limits

from solitaire_agents.cli import (
    advise,
    compare,
    evaluate,
    play,
    record,
    review,
    solve,
    startup,
    train,
    watch,
)
from solitaire_agents.cli.loading import load
from solitaire_agents.cli.streams import prepare_streams
from solitaire_agents.display import printable
from solitaire_agents.players.asking import AgentError
from solitaire_agents.workers import WorkerError
from solitaire_env import MissingExtraError, __version__

_MISTAKES = (ValueError, OSError, MissingExtraError, WorkerError, AgentError)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    train.demo,
    train.train,
    evaluate.evaluate,
    compare.compare,
    solve.solve,
    play.play,
    watch.watch,
    advise.advise,
    review.review,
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
    files: Annotated[
        list[Path] | None,
        typer.Option("--load", metavar="FILE.py", help="Run this file first, to add its games."),
    ] = None,
) -> None:
    """Play solitaire games, solve them, and train, score and watch agents for them.

    Start with: solitaire-rl demo
    """
    for file in files or ():
        load(file)


def _use_one_thread() -> None:
    """Matrices here are small: more threads only contend, and could change the order of sums."""
    if "OMP_NUM_THREADS" not in os.environ:
        os.environ["OMP_NUM_THREADS"] = "1"  # for torch and for workers
        threadpool_limits(1)  # for numpy, which has read the variable already


def run() -> None:
    _use_one_thread()
    prepare_streams()
    try:
        startup.finish()
        app()
    except KeyboardInterrupt:
        sys.exit(startup.INTERRUPTED)
    except _MISTAKES as error:
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}"
        print("error:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
        sys.exit(2)
