"""solitaire-rl evaluate"""

from pathlib import Path
from typing import Annotated

from typer import Option

from solitaire_agents import evaluation
from solitaire_agents.catalogue import agent_names
from solitaire_agents.cli import chat as llm
from solitaire_agents.cli import options as o
from solitaire_agents.cli.output import check_files, write_then_print
from solitaire_agents.evaluation.formats.page import to_html
from solitaire_agents.evaluation.report import to_csv

Judge = Annotated[
    str | None,
    Option(metavar="AGENT", help="An agent such as value, to take out luck and grade moves."),
]


def evaluate(
    game: o.GameName,
    agent: Annotated[
        list[str] | None,
        Option(
            help="A name, a run's path, or package.module:name; repeat it for more.",
            show_default="ppo",
        ),
    ] = None,
    baseline: Annotated[
        str | None, Option(metavar="AGENT", help="Measure the others against this one, too.")
    ] = None,
    deals: o.Deals = None,
    suite: o.Suite = None,
    deals_file: o.DealsFile = None,
    deck: o.Deck = None,
    rule: o.Rule = None,
    aces: o.Aces = None,
    obs: Annotated[str | None, Option(help="The encoding for a function of your own.")] = None,
    seed: o.Seed = 0,
    ceiling: o.Ceiling = None,
    judge: Judge = None,
    as_json: o.Json = False,
    report: o.Page = None,
    csv: Annotated[Path | None, Option(help="Also write a row for each game.")] = None,
    overwrite: o.Overwrite = False,
    jobs: o.Jobs = None,
    ray: o.Ray = None,
    chat: llm.Model = None,
    transcripts: llm.Transcripts = None,
    request: llm.Request = None,
    legal_moves: llm.LegalMoves = None,
    history: llm.History = None,
    parallel: llm.Parallel = None,
    timeout: llm.Timeout = None,
) -> None:
    """Score agents beside random, on the same deals.

    \b
    Examples:
      solitaire-rl evaluate pyramid --agent value --baseline greedy
      solitaire-rl evaluate golf --agent ppo --judge value
      solitaire-rl evaluate scorpion --suite scorpion-winnable --deals 2000
      solitaire-rl evaluate pyramid --agent runs/first --report report.html
      solitaire-rl evaluate klondike --rule draw=1 --agent my_agents:cautious
      solitaire-rl evaluate golf --chat MODEL --deals 20 --transcripts games.jsonl
    """
    rules = o.rules_of(game, rule, aces)
    check_files(overwrite, report=report, csv=csv)
    check_files(True, report=report, csv=csv, transcripts=transcripts)  # it may exist
    chosen = o.chosen_deals(game, deals, suite, deals_file, deck, rules)
    models = llm.chat_agents(
        game,
        chat,
        chosen,
        transcripts=transcripts,
        request=request,
        legal_moves=legal_moves,
        history=history,
        parallel=parallel,
        timeout=timeout,
    )
    agents = [*models, *(agent or [])] or ["ppo" if "ppo" in agent_names(game) else "best"]
    settings = o.given(baseline=baseline, suite=suite, obs=obs, ceiling=ceiling, jobs=jobs, ray=ray)
    result = evaluation.evaluate(agents, game, chosen, seed=seed, judge=judge, **settings, **rules)
    files = [(csv, lambda: to_csv(result).encode()), (report, lambda: to_html(result).encode())]
    write_then_print(files, overwrite, o.as_json(result.to_dict()) if as_json else str(result))
