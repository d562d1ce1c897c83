"""The notes under a report: what a reader must know to interpret its figures."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from solitaire_agents.evaluation.agents import (
    StoredRun,
    is_agent_name,
)
from solitaire_agents.evaluation.deals import (
    Deals,
    deal_indices,
    has_solver,
)
from solitaire_agents.evaluation.table import Ceiling, Row
from solitaire_env.authoring import Array, Game, Variant
from solitaire_env.engine.batch import MASK_REMEDIES
from solitaire_env.solver.solving import solver_for

_CHAT_NOTES = {
    "resumed": "{count:,} of {agent}'s {games:,} games came from its transcripts.",
    "cut_off": "The limit on tokens cut off {count:,} of {agent}'s replies.",
    "only_reasoning": "{count:,} of {agent}'s replies held only reasoning, and no answer.",
}


def notes_on_forfeits(row: Row, games: Array) -> Iterator[str]:
    """A warning if the games that it forfeited could lift its rate out of its interval."""
    for name, note in _CHAT_NOTES.items():
        if name in (games.dtype.names or ()) and games[name].any():
            yield note.format(count=games[name].sum(), agent=row.agent, games=len(games))
    at_fault = (games["illegal_moves"] > 0) | (games["no_actions"] > 0)
    forfeits = int((games["forfeited"] & at_fault).sum())
    if forfeits and (games["won"].sum() + forfeits) / len(games) >= row.win_rate_ci[1]:
        faults = {"illegal moves": row.illegal_moves, "missing moves": row.no_actions}
        counts = " and ".join(f"{count:,} {kind}" for kind, count in faults.items() if count)
        remedies = f" {MASK_REMEDIES}" if row.illegal_moves else ""
        yield (
            f"Warning: {row.agent} forfeited {forfeits:,} of {row.games:,} games through"
            f" {counts}, which is enough to decide its result.{remedies}"
        )


def notes_on_deals(
    game: Game, deals: Deals, variant: Variant, ceiling: Ceiling | None, asked: bool | None
) -> Iterator[str]:
    different = int(deal_indices(deals.items).max()) + 1
    if different == 1:
        yield "Only a single deal was played, so the intervals are for that deal alone."
    elif different < len(deals.items):
        yield (
            f"These {len(deals.items):,} games are of only {different:,} different deals,"
            " so the intervals are clustered by deal."
        )
    if deals.suite and dict(deals.suite.variant) != dict(variant):
        yield f"These are not the rules of {deals.suite.name}, so its verdicts are not used."
    if ceiling is None and asked is None and has_solver(game):
        yield "Solving these deals takes a while, so there is no ceiling unless you ask for it."
    if ceiling and game.solved_as:
        yield f"The ceiling is {solver_for(game).title}'s, so it is an upper bound here."


def notes_on_seeds(results: list[Row]) -> Iterator[str]:
    if single := [row.name for row in results if row.seeds == 1 and not row.fixed]:
        yield (
            f"One seed cannot show the spread between seeds, so for {', '.join(single)} the"
            " intervals cover the deals alone, and another seed may well fall outside them."
        )
    if any(row.seeds > 1 for row in results):
        yield (
            "Intervals over seeds assume that the seeds' results are roughly normal. They do not"
            " allow for a rare collapse that none of these seeds happened to show."
        )


def notes_on_folder(name: str, folder: Any, runs: list[StoredRun], game: str) -> Iterator[str]:
    if is_agent_name(folder, game):
        yield f"{folder} is read as the folder of that name, and not as the shipped agent."
    scored = {run.folder for run in runs}
    for path in sorted(Path(folder).glob("seed-*/")):
        if path.is_dir() and path not in scored:
            yield f"{path} is left out, as it has no trained agent."
    for run in runs:
        if not run.finished:
            yield f"{run.folder} is unfinished, at {run.steps:,} steps."
    lengths = [run.steps for run in runs if run.finished and run.steps]
    if lengths and max(lengths) > 1.1 * min(lengths):
        yield f"The seeds of {name} ran from {min(lengths):,} to {max(lengths):,} steps."
