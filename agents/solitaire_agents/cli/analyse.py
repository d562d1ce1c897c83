"""The commands that analyse deals, tables and saved games: solve, advise and review."""

import json
import sys
import time
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Argument, Exit, Option

import solitaire_env
from solitaire_agents.cli import options as o
from solitaire_agents.cli.options import check_files, write_then_print
from solitaire_agents.evaluation.deals import clusters_of, deal_name, solve_all
from solitaire_agents.evaluation.report import REPORT_FORMAT
from solitaire_agents.evaluation.table import Ceiling
from solitaire_agents.loading.adapters import load_agent
from solitaire_agents.players.agent import Agent, check_adviser
from solitaire_agents.players.playing import ask_until_it_acts, start_games
from solitaire_agents.ui.replay import Replay
from solitaire_agents.ui.review import review as review_game
from solitaire_agents.ui.words import heading
from solitaire_agents.utils.terminal import new_console, printable_lines, progress_bar, with_cards
from solitaire_agents.utils.workers import Workers
from solitaire_env import Simulator, State, load_game, saving
from solitaire_env.authoring import Game, Variant
from solitaire_env.kernels.threads import cores
from solitaire_env.solver.search import VERDICTS
from solitaire_env.solver.solving import BUDGET, solver_for
from solitaire_env.states.starts import Items, check_items
from solitaire_env.text.tables import MAX_TABLE_CHARACTERS
from solitaire_env.utils.errors import check_choice
from solitaire_env.utils.files import read_text, write_atomically

_MOST_LISTED = 50
_FIRST_BATCH = 4 * cores()
_BATCH_SECONDS = 10


def solve(
    game: o.GameName,
    deal: o.Deal = None,
    deck: o.Deck = None,
    saved: Annotated[Path | None, Option(help="A saved game, to solve from where it is.")] = None,
    deals: Annotated[str | None, Option(metavar="A-B", help="Deals A to B.")] = None,
    deals_file: o.DealsFile = None,
    rule: o.Rule = None,
    aces: o.Aces = None,
    best: Annotated[
        bool, Option("--best", help="For one deal: find the best winning score.")
    ] = False,
    budget: Annotated[str, Option(metavar="COUNT", help="Positions a deal.")] = f"{BUDGET:,}",
    only: Annotated[str | None, Option(help="List only deals with this verdict.")] = None,
    as_json: o.Json = False,
    csv: Annotated[Path | None, Option(help="Also write each deal's verdict.")] = None,
    write_deal: Annotated[
        Path | None, Option(help="For one deal: also write it as JSON, for other solvers.")
    ] = None,
    overwrite: o.Overwrite = False,
    jobs: o.Jobs = None,
    ray: o.Ray = None,
) -> None:
    """Say whether deals can be won, seeing all cards, and how.

    \b
    Examples:
      solitaire-rl solve scorpion --deal 33
      solitaire-rl solve pyramid --deal 2 --best
      solitaire-rl solve scorpion --deals 0-99999 --json
      solitaire-rl solve klondike --deal 7 --rule draw=1 --write-deal deal.json
    """
    o.at_most_one(deal=deal, deck=deck, saved=saved, deals=deals, deals_file=deals_file)
    positions = o.parse_count(budget, "--budget")
    workers = Workers(jobs, ray)
    played = load_game(game)
    rules = o.rules_of(game, rule, aces)
    check_files(overwrite, csv=csv, write_deal=write_deal)
    if o.given(deal=deal, deck=deck, saved=saved):
        if csv or only:
            raise ValueError("--csv and --only go with --deals or --deals-file")
        state = o.opening(game, deal, deck, saved, rules)
        if write_deal:
            layout = played.part("deal_format", "writing a deal as JSON").write(state.deck)
            write_atomically(write_deal, f"{json.dumps(layout)}\n".encode(), overwrite=overwrite)
        _solve_one(state, positions, best, as_json)
        return
    if deals is None and deals_file is None:
        raise ValueError("say what to solve, with --deal, --deck, --saved, --deals or --deals-file")
    if best or write_deal:
        raise ValueError(f"--{'best' if best else 'write-deal'} goes with one deal")
    if only is not None:
        check_choice("--only", only, VERDICTS)

    items = check_items(o.chosen_deals(game, deals, None, deals_file, None, rules))
    verdicts = _solve_until_stopped(played, items, rules, workers, positions)
    untried = len(items) - len(verdicts)
    items = items[: len(verdicts)]
    names = list(map(deal_name, items))
    rows = [row for row in zip(names, verdicts, strict=True) if only in (None, row[1])]
    if as_json:
        results = [{"deal": name, "verdict": verdict} for name, verdict in rows]
        counts = dict.fromkeys(VERDICTS, 0) | Counter(verdicts)
        text = _json(
            played.name, played.variant(**rules), counts=counts, untried=untried, results=results
        )
    else:
        listed = rows if len(rows) <= _MOST_LISTED else []
        text = "".join(f"{name}: {verdict}\n" for name, verdict in listed)
        caveat = solver_for(played).verdict_caveat
        text += str(Ceiling.of(np.array(verdicts), clusters_of(items), caveat))
    write_then_print([(csv, lambda: _csv(rows))], overwrite, text)
    if untried:
        print(
            f"Stopped after the first {len(items):,} deals, with {untried:,} left.", file=sys.stderr
        )
        raise Exit(130)


def _solve_until_stopped(
    game: Game, items: Items, rules: dict[str, Any], workers: Workers, budget: int
) -> list[str]:
    """The verdicts of all items, or after Ctrl-C those of the first so many.

    They are solved in batches. To keep whichever had ended would favour the easy deals.
    """
    verdicts = list[str]()
    size = _FIRST_BATCH
    try:
        with progress_bar("solving", len(items)) as bar:
            while len(batch := items[len(verdicts) : len(verdicts) + size]):
                started = time.perf_counter()
                verdicts += solve_all(game, batch, rules, workers, bar.advance, budget)
                seconds = time.perf_counter() - started
                size = max(round(size * min(_BATCH_SECONDS / seconds, 8)), _FIRST_BATCH)
                if not sys.stderr.isatty() and seconds > 1 and len(verdicts) < len(items):
                    print(f"Solved {len(verdicts):,} of {len(items):,} deals.", file=sys.stderr)
    except KeyboardInterrupt:
        if not verdicts:
            raise
    return verdicts


def _csv(rows: list[tuple[str | int, str]]) -> bytes:
    return "".join(f"{deal},{verdict}\n" for deal, verdict in [("deal", "verdict"), *rows]).encode()


def _json(game: str, variant: Variant, **fields: object) -> str:
    rules = {"aces": variant.get("aces", "wild"), "rules": dict(variant)}
    solver = {"sees_all_cards": True, "caveat": solver_for(load_game(game)).verdict_caveat}
    return json.dumps({"format": REPORT_FORMAT, "game": game, **rules, **solver, **fields})


def _solve_one(state: State, budget: int, best: bool, as_json: bool) -> None:
    solved = solver_for(load_game(state.game))
    if solved.name != state.game:
        if state.actions:
            raise ValueError(f"a game in progress can be solved only for {solved.name}")
        state = replace(state, game=solved.name)
    solution = solitaire_env.solve(state.game, state=state, budget=budget, best=best)
    end = replace(state, actions=(*state.actions, *solution.actions))
    moves = end.moves()[len(state.actions) :]
    if as_json:
        print(_json(state.game, state.variant, deal=state.deal, **asdict(solution), moves=moves))
        return
    lines = [f"{heading(state)}: {solution.verdict}, seeing all cards."]
    if solution.verdict == "unwinnable" and solved.verdict_caveat:
        lines.append(solved.verdict_caveat)
    if solution.verdict == "unknown":
        lines.append(
            f"The budget of {budget:,} positions ran out; a larger --budget may decide it."
        )
    lines += [f"{number:3}. {move}" for number, move in enumerate(moves, len(state.actions) + 1)]
    if solution.score is not None:
        proof = ""
        if solution.proved_best or best:
            proof = f", {'proved' if solution.proved_best else 'not proved'} the best winning score"
        lines.append(f"Score {solution.score}{proof}.")
    console = new_console()
    console.print(with_cards("\n".join(lines), console))


ADVICE_VERSION = 1

_HEADINGS = {"probability": "probability of choosing it", "worth": "scaled score"}


def advise(
    game: o.GameName,
    file: Annotated[
        str | None,
        Argument(
            metavar="FILE", help="The table as text; - is standard input.", show_default=False
        ),
    ] = None,
    example: Annotated[bool, Option("--example", help="Print a table to edit.")] = False,
    agent: o.AgentName = "best",
    rule: o.Rule = None,
    seed: o.Seed = 0,
    as_json: o.Json = False,
) -> None:
    """Rank the moves of a table that you type in.

    The table is written as print(state) shows it. Get one with --example, and
    change its cards to yours, in any letter case, with 10 or T, and ? or ##
    for a face-down card. Keep each card straight under the one above it, or
    write each column on a line of its own, as in "2: ? 9C 8D".

    \b
    Examples:
      solitaire-rl advise klondike --example > table.txt
      solitaire-rl advise klondike table.txt --rule draw=1
    """
    rules = o.rules_of(game, rule)
    o.at_most_one(example=example or None, json=as_json or None)
    if example == (file is not None):
        raise ValueError("give either a FILE with your table, or --example for one to edit")
    if file is None:
        print(State.new(game, deal=0, **rules))
        return
    adviser = check_adviser(load_agent(agent, game, seed, **rules))
    if adviser.game.encodings[adviser.obs].sees_all_cards:
        raise ValueError(f"{adviser.name} sees all cards, and a table does not show them all")
    text = sys.stdin.read(MAX_TABLE_CHARACTERS + 1) if file == "-" else read_text(Path(file))
    sim = Simulator.from_text(game, text, seed, **adviser.variant)
    advice = {
        "version": ADVICE_VERSION,
        "game": adviser.game.name,
        "rules": dict(adviser.variant),
        "agent": adviser.name,
        "measure": adviser.measure,
        "table": sim.game.notation.show(sim.positions[0]),
        "moves": [] if sim.done[0] else _ranked_moves(adviser, sim),
    }
    words = f"The table, as it was read:\n\n{advice['table']}\n\n{_in_words(advice, sim.won[0])}"
    print(o.as_json(advice) if as_json else printable_lines(words))


def _ranked_moves(agent: Agent, sim: Simulator) -> list[dict[str, Any]]:
    observations = sim.observe(agent.obs)
    masks = sim.masks()
    start_games(agent, 1)
    chances = agent.assess(observations, masks)[0]
    legal = np.flatnonzero(masks[0]).tolist()
    is_tie = (chances == np.nanmax(chances)).sum() > 1
    choice = ask_until_it_acts(agent, observations[0], masks[0]) if is_tie else None
    legal.sort(key=lambda action: (-chances[action], action != choice))
    position = sim.positions[0]
    return [
        {
            "action": action,
            "text": sim.game.notation.describe(position, action),
            "chance": float(chances[action]),
        }
        for action in legal
    ]


def _in_words(advice: dict[str, Any], won: bool) -> str:
    if not advice["moves"]:
        return f"This game is over, and {'won' if won else 'lost'}."
    measure = _HEADINGS.get(advice["measure"], advice["measure"])
    rules = "".join(f", {name}={value}" for name, value in advice["rules"].items())
    lines = [f"Each move's {measure}, by {advice['agent']}{rules}:"]
    lines += [f"{move['chance']:8.1%}  {move['text']}" for move in advice["moves"]]
    return "\n".join(lines)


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
