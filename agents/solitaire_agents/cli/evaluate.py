"""The commands that play agents through many deals: evaluate, compare, benchmark and record."""

import json
import re
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from solitaire_agents.chat.agent import PARALLEL, ChatAgent
from solitaire_agents.chat.client import TIMEOUT, ChatClient
from solitaire_agents.chat.conversation import Transcript
from solitaire_agents.cli import options as o
from solitaire_agents.cli.options import check_files, write_then_print
from solitaire_agents.evaluation import evaluate as evaluation
from solitaire_agents.evaluation.entries import game_of, name_entries
from solitaire_agents.evaluation.pages import to_html
from solitaire_agents.evaluation.pictures import check_kind, to_picture
from solitaire_agents.evaluation.run_benchmark import benchmark as run_benchmark
from solitaire_agents.evaluation.sheets import to_csv
from solitaire_agents.loading.adapters import load_agent
from solitaire_agents.loading.catalogue import agent_names
from solitaire_agents.training import datasets
from solitaire_agents.utils.terminal import printable


def _option(*names: str, **settings: Any) -> Any:
    return Option(*names, rich_help_panel="Language models", **settings)


Model = Annotated[
    str | None, _option(metavar="MODEL", help="Score this model, on the server at OPENAI_BASE_URL.")
]
Transcripts = Annotated[
    Path | None, _option(metavar="FILE.jsonl", help="Add each game to this file as it ends.")
]
Resume = Annotated[
    bool | None, _option("--resume", help="Go on from the games that the transcripts hold.")
]
Request = Annotated[
    str | None, _option(metavar="JSON", help="""More fields, as in '{"temperature": 0}'.""")
]
LegalMoves = Annotated[bool | None, _option(help="List them in each prompt.", show_default="yes")]
History = Annotated[
    bool | None, _option("--history", help="Send a game's earlier prompts and replies too.")
]
HistoryTurns = Annotated[
    int | None, _option(metavar="N", help="As --history, with only the last N turns.")
]
Parallel = Annotated[int | None, _option(help="Games at a time.", show_default=str(PARALLEL))]
Timeout = Annotated[
    float | None, _option(help="Seconds to wait for a reply.", show_default=f"{TIMEOUT:.0f}")
]


def chat_agents(game: str, model: str | None, deals: Any, **options: Any) -> list[ChatAgent]:
    """The agent that --chat names, if it is given. `deals` is None unless the user chose some."""
    options = o.given(**options)
    if model is None:
        if options:
            flag = next(iter(options)).replace("_", "-")
            raise ValueError(f"--{flag} is for a language model: give --chat")
        return []
    if deals is None:
        raise ValueError("--chat needs --deals, since every move costs a request: try --deals 10")
    request = _request_in(options.pop("request", "{}"))
    client = ChatClient(model, options.pop("timeout", TIMEOUT), request)
    return [ChatAgent(game, client, on_game=_say_how_it_went, **options)]


def _request_in(text: str) -> dict[str, Any]:
    try:
        request = json.loads(text)
    except ValueError:
        request = None
    if not isinstance(request, dict):
        raise ValueError("""--request takes a JSON object, as in '{"temperature": 0}'""")
    return request


def _say_how_it_went(game: Transcript) -> None:
    """A line for each game, so that a log shows progress too."""
    refused = sum(bool(turn.refusal) for turn in game.turns)
    facts = [
        f"{'won' if game.won else 'lost'} with a score of {game.score}",
        f"{refused} of {len(game.turns)} replies refused",
    ]
    tokens = [game.tokens("prompt_tokens"), game.tokens("completion_tokens")]
    if None not in tokens:
        facts.append(f"{sum(filter(None, tokens)):,} tokens")
    name = f"Deal {game.deal}" if isinstance(game.deal, int) else "A given deck"
    print(f"{name}: {', '.join(facts)}.", file=sys.stderr)


_OBS_HELP = "The encoding for a function or an ONNX file that names none."

Judge = Annotated[
    str | None,
    Option(metavar="AGENT", help="An agent such as value, to take out luck and grade moves."),
]


def evaluate(
    game: o.GameName,
    agent: Annotated[
        list[str] | None,
        Option(
            help="A name, a run, an ONNX file or package.module:name; repeat it for more.",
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
    obs: Annotated[str | None, Option(help=_OBS_HELP)] = None,
    seed: o.Seed = 0,
    ceiling: o.Ceiling = None,
    judge: Judge = None,
    as_json: o.Json = False,
    report: o.Page = None,
    csv: Annotated[Path | None, Option(help="Also write a row for each game.")] = None,
    overwrite: o.Overwrite = False,
    jobs: o.Jobs = None,
    ray: o.Ray = None,
    chat: Model = None,
    transcripts: Transcripts = None,
    resume: Resume = None,
    request: Request = None,
    legal_moves: LegalMoves = None,
    history: History = None,
    history_turns: HistoryTurns = None,
    parallel: Parallel = None,
    timeout: Timeout = None,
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
    models = chat_agents(
        game,
        chat,
        chosen,
        transcripts=transcripts,
        resume=resume,
        request=request,
        legal_moves=legal_moves,
        history=history,
        history_turns=history_turns,
        parallel=parallel,
        timeout=timeout,
    )
    agents = [*models, *(agent or [])] or ["ppo" if "ppo" in agent_names(game) else "best"]
    settings = o.given(baseline=baseline, suite=suite, obs=obs, ceiling=ceiling, jobs=jobs, ray=ray)
    result = evaluation.evaluate(agents, game, chosen, seed=seed, judge=judge, **settings, **rules)
    files = [(csv, lambda: to_csv(result).encode()), (report, lambda: to_html(result).encode())]
    write_then_print(files, overwrite, o.as_json(result.to_dict()) if as_json else str(result))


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
    obs: Annotated[str | None, Option(help=_OBS_HELP)] = None,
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
    game = game_of(name_entries(folders), game)
    rules = o.rules_of(game, rule)
    chosen = o.chosen_deals(game, deals, suite, deals_file, None, rules)
    settings = o.given(suite=suite, judge=judge, obs=obs, ceiling=ceiling, jobs=jobs, ray=ray)
    result = evaluation.compare(folders, chosen, game=game, seed=seed, **settings, **rules)
    files = [(plot, lambda: to_picture(result, kind)), (report, lambda: to_html(result).encode())]
    write_then_print(files, overwrite, o.as_json(result.to_dict()) if as_json else str(result))


def benchmark(
    agents: Annotated[
        list[str],
        Argument(
            metavar="AGENT",
            help="A name, a path with {game} in it, ONNX files, or package.module:name.",
        ),
    ],
    deals: Annotated[str, Option(metavar="N", help="The first N deals of each game.")] = "1000",
    games: Annotated[
        list[str] | None,
        Option("--games", "--game", metavar="A,B", help="Only these games.", show_default="all"),
    ] = None,
    obs: Annotated[str | None, Option(help=_OBS_HELP, show_default="tokens")] = None,
    seed: o.Seed = 0,
    as_json: o.Json = False,
    plot: Annotated[
        Path | None, Option(help="Also draw the scores, as .png, .svg or .pdf.")
    ] = None,
    report: o.Page = None,
    csv: Annotated[
        Path | None, Option(help="Also write a row for each entry, game and seed.")
    ] = None,
    overwrite: o.Overwrite = False,
    jobs: o.Jobs = None,
    ray: o.Ray = None,
) -> None:
    """Score agents in all eight games, and sum each up in one number.

    \b
    Examples:
      solitaire-rl benchmark greedy ppo value
      solitaire-rl benchmark 'runs/{game}-ppo' --plot scores.png
      solitaire-rl benchmark my_agents:make --games golf,vegas,play-or-discard
      solitaire-rl benchmark exported/ --csv scores.csv
    """
    check_files(overwrite, plot=plot, report=report, csv=csv)
    kind = check_kind(plot.suffix if plot else "svg") if plot or report else ""
    names = games and [name.strip() for listed in games for name in listed.split(",")]
    count = o.parse_count(deals, "--deals")
    result = run_benchmark(agents, count, games=names, obs=obs, seed=seed, jobs=jobs, ray=ray)
    files = [
        (csv, lambda: to_csv(result).encode()),
        (plot, lambda: to_picture(result, kind)),
        (report, lambda: to_html(result).encode()),
    ]
    write_then_print(files, overwrite, o.as_json(result.to_dict()) if as_json else str(result))


def record(
    game: o.GameName,
    agent: o.AgentName = "best",
    episodes: Annotated[str, Option(metavar="COUNT", help="How many games.")] = "1000",
    dataset_id: Annotated[
        str | None, Option("--id", help="The dataset's id.", show_default="solitaire/GAME/AGENT-v0")
    ] = None,
    obs: Annotated[
        str | None, Option(help="The encoding to store.", show_default="the game's default")
    ] = None,
    reward: Annotated[str, Option(help="The reward to store.")] = "progress",
    skip_forced: Annotated[bool, Option("--skip-forced", help="Leave out forced moves.")] = False,
    rule: o.Rule = None,
    aces: o.Aces = None,
    seed: o.Seed = 0,
    overwrite: o.Overwrite = False,
) -> None:
    """Write an agent's games, with masks, as a Minari dataset.

    It goes to Minari's folder, which MINARI_DATASETS_PATH can change.

    \b
    Examples:
      solitaire-rl record pyramid --agent value --episodes 2000
      solitaire-rl record scorpion --agent ppo --obs cards --id mine/scorpion-v0
    """
    count = o.parse_count(episodes, "--episodes")
    player = load_agent(agent, game, seed, memory=True, **o.rules_of(game, rule, aces))
    name = re.sub(r"[^-\w]+", "-", Path(agent).name)
    dataset_id = dataset_id or f"solitaire/{player.game.name}/{name}-v0"
    keywords = o.given(obs=obs, reward=reward, skip_forced=skip_forced)
    path = datasets.record(player, count, dataset_id, seed=seed, overwrite=overwrite, **keywords)
    print(printable(f"Wrote {count:,} episodes to {path}"))
    print(f"Load them with minari.load_dataset({dataset_id!r})")
