"""The command `solve`, for one deal or for many."""

import json
import signal
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Exit, Option

import solitaire_env
from solitaire_agents.cli import options as o
from solitaire_agents.cli.options import check_files, write_then_print
from solitaire_agents.evaluation.deals import clusters_of, deal_name, solve_all
from solitaire_agents.evaluation.report import REPORT_FORMAT
from solitaire_agents.evaluation.table import Ceiling
from solitaire_agents.games import entry_of
from solitaire_agents.ui.words import heading
from solitaire_agents.utils.terminal import (
    new_console,
    printable,
    progress_bar,
    with_cards,
)
from solitaire_agents.utils.workers import Workers
from solitaire_env import State, load_game
from solitaire_env.authoring import Game, Variant
from solitaire_env.kernels.threads import cores
from solitaire_env.solver.search import VERDICTS
from solitaire_env.solver.solving import BUDGET, solver_for
from solitaire_env.states.starts import Items, check_items
from solitaire_env.utils.errors import check_choice
from solitaire_env.utils.files import write_atomically

_MOST_LISTED = 50
_FIRST_BATCH = 4 * cores()
_BATCH_SECONDS = 10

Rows = list[tuple[str | int, str]]  # each deal's number or deck, and its verdict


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
    with _sigterm_as_ctrl_c():
        verdicts, exit_status = _solve_until_stopped(played, items, rules, workers, positions)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # until the verdicts are written
        if not verdicts:
            raise Exit(exit_status)
        untried = len(items) - len(verdicts)
        items = items[: len(verdicts)]
        rows = _rows(items, verdicts, only)
        if as_json:
            text = _many_as_json(played, rules, verdicts, rows, untried)
        else:
            text = _many_in_words(played, items, verdicts, rows)
        if csv and untried:
            csv = _name_for_a_part(csv)
        write_then_print([(csv, lambda: _csv(rows))], overwrite, text)
    if untried:
        stopped = f"Stopped after the first {len(items):,} deals, with {untried:,} left."
        written = f" Their verdicts are in {printable(str(csv))}." if csv else ""
        print(stopped + written, file=sys.stderr)
        raise Exit(exit_status)


class _Terminated(KeyboardInterrupt):
    """SIGTERM came, as it does when a scheduler ends a job."""


@contextmanager
def _sigterm_as_ctrl_c() -> Iterator[None]:
    """Raise `_Terminated` at the first SIGTERM, and ignore any further one."""

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        raise _Terminated

    before = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _solve_until_stopped(
    game: Game, items: Items, rules: dict[str, Any], workers: Workers, budget: int
) -> tuple[list[str], int]:
    """The verdicts of all items, or after a signal those of the first so many; and the exit status.

    They are solved in batches. To keep whichever had ended would favour the easy deals.
    """
    verdicts = list[str]()
    least = _FIRST_BATCH
    if not workers.in_process:  # they start afresh for each batch, so give each some seconds' work
        least = (workers.jobs or 1) * entry_of(solver_for(game).name).quick_solves
    size = least
    try:
        with progress_bar("solving", len(items)) as bar:
            while len(verdicts) < len(items):
                batch = items[len(verdicts) : len(verdicts) + size]
                started = time.perf_counter()
                verdicts += solve_all(game, batch, rules, workers, bar.advance, budget)
                seconds = time.perf_counter() - started
                size = max(round(size * min(_BATCH_SECONDS / seconds, 8)), least)
                if not sys.stderr.isatty() and seconds > 1 and len(verdicts) < len(items):
                    print(f"Solved {len(verdicts):,} of {len(items):,} deals.", file=sys.stderr)
    except _Terminated:
        return verdicts, 128 + signal.SIGTERM
    except KeyboardInterrupt:
        return verdicts, 128 + signal.SIGINT
    return verdicts, 0


def _name_for_a_part(path: Path) -> Path:
    """A free name beside a sheet, so that a part never replaces or passes for a whole one."""
    part = path.with_stem(f"{path.stem}.partial")
    number = 1
    while part.exists():
        number += 1
        part = path.with_stem(f"{path.stem}.partial-{number}")
    return part


def _rows(items: Items, verdicts: list[str], only: str | None) -> Rows:
    pairs = zip(items, verdicts, strict=True)
    return [(deal_name(item), verdict) for item, verdict in pairs if only in (None, verdict)]


def _many_as_json(
    game: Game, rules: dict[str, Any], verdicts: list[str], rows: Rows, untried: int
) -> str:
    results = [{"deal": name, "verdict": verdict} for name, verdict in rows]
    counts = dict.fromkeys(VERDICTS, 0) | Counter(verdicts)
    return _json(game.name, game.variant(**rules), counts=counts, untried=untried, results=results)


def _many_in_words(game: Game, items: Items, verdicts: list[str], rows: Rows) -> str:
    listed = rows if len(rows) <= _MOST_LISTED else []
    ceiling = Ceiling.of(np.array(verdicts), clusters_of(items), solver_for(game).verdict_caveat)
    return "".join(f"{name}: {verdict}\n" for name, verdict in listed) + str(ceiling)


def _csv(rows: Rows) -> bytes:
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
