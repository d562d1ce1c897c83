"""The command `review`, which grades the moves of a saved game."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from solitaire_agents.cli import options as o
from solitaire_agents.cli.options import check_files, write_then_print
from solitaire_agents.ui.replay import Replay
from solitaire_agents.ui.review import review as review_game
from solitaire_env import saving


def review(
    file: Annotated[Path, Argument(metavar="FILE", help="A saved game.", show_default=False)],
    judge: Annotated[
        str | None,
        Option(
            help="An agent or a run that gives win chances, or solver (sees all cards).",
            show_default="best, as for hints",
        ),
    ] = None,
    json: o.Json = False,
    out: Annotated[Path | None, Option(help="Also write a replay with a graph, as .html.")] = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Go through a saved game: what each move gave away, and how the win chance swung.

    \b
    Examples:
      solitaire-rl review game.txt
      solitaire-rl review game.txt --judge value --out review.html
    """
    if out is not None and out.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"the name after --out must end in .html, unlike {out.name}")
    check_files(overwrite, out=out)
    reviewed = review_game(saving.load(file, o.say_skipped), judge)
    text = o.as_json(reviewed.to_dict()) if json else str(reviewed)
    write_then_print([(out, lambda: Replay(reviewed).html.encode())], overwrite, text)
