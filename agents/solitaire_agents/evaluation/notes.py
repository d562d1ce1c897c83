"""The notes under a report: what a reader must know to interpret its figures."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from solitaire_agents.chat.agent import ChatAgent
from solitaire_agents.evaluation.agents import count_trained_on, is_agent_name, training_of
from solitaire_agents.evaluation.deals import Deals, count_shared, deal_indices, has_solver
from solitaire_agents.evaluation.entries import ComparedEntry
from solitaire_agents.evaluation.table import Ceiling, Row
from solitaire_agents.loading.models import Model
from solitaire_agents.loading.onnx import is_onnx
from solitaire_agents.players.agent import Agent
from solitaire_agents.players.baselines import Baseline
from solitaire_env import FIRST_TRAINING_DEAL
from solitaire_env.authoring import Array, Game, Variant
from solitaire_env.engine.batch import MASK_REMEDIES
from solitaire_env.solver.solving import solver_for
from solitaire_env.states.starts import Items

_USUAL_VALIDATION_DEALS = 10_000  # for weights that do not say how many they had
_CHAT_NOTES = {
    "resumed": "{count:,} of {agent}'s {games:,} games came from its transcripts.",
    "cut_off": "The limit on tokens cut off {count:,} of {agent}'s replies.",
    "only_reasoning": "{count:,} of {agent}'s replies held only reasoning, and no answer.",
}


def notes_on_agent(
    name: str, agent: Agent, settings: dict[str, Any], fixed_rules: dict[str, Any], items: Items
) -> Iterator[str]:
    """Notes on what it sees, and on how its training differs from this evaluation.

    `settings` are the keywords that it plays under, and `fixed_rules` those that the user chose.
    """
    training = training_of(agent)
    if agent.game.encodings[agent.obs].sees_all_cards:
        yield f"{name} reads obs={agent.obs}, so it sees all cards, the hidden ones too."
    if assumed := training.get("assumed"):
        yield f"{name} {assumed}."
    unknown = [key for key in agent.game.keywords if key not in agent.chosen | fixed_rules]
    if unknown and not isinstance(agent, Baseline | ChatAgent):
        rules = ", ".join(f"{key}={settings[key]}" for key in unknown)
        yield f"{name} does not say which rules it was made for, so {rules} is assumed."

    keys = list(agent.game.keywords)
    if isinstance(agent, Model) and agent.remembers:  # it counts on being shown the same steps
        keys.append("skip_forced")
        if "skip_forced" not in settings:
            yield f"{name} has a memory: if it was trained with skip_forced, ask for that here."
    for key in keys:
        if key in agent.keywords and agent.keywords[key] != settings[key]:
            yield (
                f"{name} was trained with {key}={agent.keywords[key]}"
                f" and plays with {key}={settings[key]} here."
            )

    if shared := count_trained_on(agent, items):
        yield (
            f"{name} was trained on {shared:,} of these {len(items):,} deals,"
            " so it may do worse on new ones."
        )
    if "wins" in training:  # the validation figure that its checkpoint was kept for
        span = training.get("validation_deals", _USUAL_VALIDATION_DEALS)
        validation = np.arange(FIRST_TRAINING_DEAL, FIRST_TRAINING_DEAL + span, dtype=np.uint64)
        if shared := count_shared(items, validation):
            yield (
                f"{shared:,} of these {len(items):,} deals are in the range of {name}'s validation"
                " deals, which chose its checkpoint, so it may do worse on new ones."
            )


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
    if single := [row.name for row in results if row.seeds == 1]:
        yield (
            f"One seed cannot show the spread between seeds, so for {', '.join(single)} the"
            " intervals cover the deals alone."
        )
    if any(row.seeds > 1 for row in results):
        yield (
            "Intervals over seeds assume that the seeds' results are roughly normal. They do not"
            " allow for a rare collapse that none of these seeds happened to show."
        )


def notes_on_entry(name: str, entry: ComparedEntry, game: str) -> Iterator[str]:
    if not entry.fixed and isinstance(entry.given, str | Path):
        yield from _notes_on_folder(entry, game)
    for run in entry.runs:
        if not run.finished:
            yield f"{run.folder} is unfinished, at {run.steps:,} steps."
    lengths = [run.steps for run in entry.runs if run.finished and run.steps]
    if lengths and max(lengths) > 1.1 * min(lengths):
        yield f"The seeds of {name} ran from {min(lengths):,} to {max(lengths):,} steps."


def _notes_on_folder(entry: ComparedEntry, game: str) -> Iterator[str]:
    if is_agent_name(entry.given, game):
        yield f"{entry.given} is read as the folder of that name, and not as the shipped agent."
    scored = {seed.label for seed in entry.seeds}
    for path in sorted(Path(entry.given).iterdir()):
        if str(path) in scored:
            continue
        if path.is_dir() and path.name.startswith("seed-"):
            yield f"{path} is left out, as it has no trained agent."
        elif is_onnx(path):
            yield f"{path} is left out, as it is not named like seed-0.onnx."
