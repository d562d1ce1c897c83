"""solitaire-rl compare"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from solitaire_agents import evaluation
from solitaire_agents.cli import options as o
from solitaire_agents.cli.evaluate import Judge
from solitaire_agents.cli.output import check_files, write_then_print
from solitaire_agents.evaluation.agents import game_of, name_entries, read_runs
from solitaire_agents.evaluation.formats.page import to_html
from solitaire_agents.evaluation.formats.plot import check_kind, to_picture


def compare(
    folders: Annotated[
        list[str],
        Argument(
            metavar="FOLDER|AGENT",
            help="A folder with one run or the seeds of one setting, or any agent of evaluate's.",
        ),
    ],
    game: Annotated[str | None, Option(help="The game, if no run names it.")] = None,
    deals: o.Deals = None,
    suite: o.Suite = None,
    deals_file: o.DealsFile = None,
    rule: o.Rule = None,
    obs: Annotated[str | None, Option(help="The encoding for a function of your own.")] = None,
    seed: o.Seed = 0,
    ceiling: o.Ceiling = None,
    judge: Judge = None,
    as_json: o.Json = False,
    plot: Annotated[
        Path | None, Option(help="Also draw the learning curves, as .png, .svg or .pdf.")
    ] = None,
    report: o.Page = None,
    overwrite: o.Overwrite = False,
    jobs: o.Jobs = None,
    ray: o.Ray = None,
) -> None:
    """Compare training runs and agents on the same deals, with the spread between seeds.

    \b
    Examples:
      solitaire-rl compare runs/ppo runs/a2c
      solitaire-rl compare runs/ppo planner my_agents:cautious
      solitaire-rl compare runs/ppo runs/a2c --plot curves.png --report study.html
    """
    check_files(overwrite, plot=plot, report=report)
    kind = check_kind(plot.suffix if plot else "svg") if plot or report else ""
    entries = name_entries(folders)
    game = game_of(entries, read_runs(entries), game)
    rules = o.rules_of(game, rule)
    chosen = o.chosen_deals(game, deals, suite, deals_file, None, rules)
    settings = o.given(suite=suite, judge=judge, obs=obs, ceiling=ceiling, jobs=jobs, ray=ray)
    result = evaluation.compare(folders, chosen, game=game, seed=seed, **settings, **rules)
    files = [(plot, lambda: to_picture(result, kind)), (report, lambda: to_html(result).encode())]
    write_then_print(files, overwrite, o.as_json(result.to_dict()) if as_json else str(result))
