"""The list of the commands of `solitaire-rl`, and how a mistake ends one."""

import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

from solitaire_agents.cli import advise, evaluate, play, review, solve, train, watch
from solitaire_agents.cli.user_games import load_games
from solitaire_agents.utils.terminal import prepare_streams, printable_lines
from solitaire_agents.utils.workers import WorkerError, use_one_thread
from solitaire_env import MissingExtraError, __version__

_MISTAKES = (ValueError, OSError, MissingExtraError, WorkerError)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    train.demo,
    train.train,
    evaluate.evaluate,
    evaluate.compare,
    evaluate.benchmark,
    solve.solve,
    play.play,
    watch.watch,
    advise.advise,
    review.review,
    evaluate.record,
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
        load_games(file)


def _format_warning(message: Warning | str, *_: object) -> str:
    return f"warning: {printable_lines(str(message))}\n"


def main() -> None:
    """Run a command. A mistake ends it with one line and status 2."""
    use_one_thread()
    prepare_streams()
    warnings.formatwarning = _format_warning  # type: ignore[assignment]
    try:
        app()
    except _MISTAKES as error:
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}"
        print("error:", printable_lines(message), file=sys.stderr)
        sys.exit(2)
