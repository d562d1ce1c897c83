"""What a reader must know in order to trust a report's figures, as sentences."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from solitaire_agents.adapters import Model
from solitaire_agents.chat.agent import ChatAgent
from solitaire_agents.evaluation.deals import (
    Deals,
    count_deals,
    count_shared,
    count_trained_on,
    training_of,
)
from solitaire_agents.evaluation.report import Report
from solitaire_agents.evaluation.verdicts import has_solver
from solitaire_agents.players.agent import Agent
from solitaire_agents.players.baselines import Baseline
from solitaire_env import FIRST_TRAINING_DEAL
from solitaire_env.authoring import Array, Game, Variant
from solitaire_env.engine.batch import MASK_REMEDIES
from solitaire_env.records.starts import Items
from solitaire_env.solver.dealer import solver_for

_USUAL_VALIDATION_DEALS = 10_000  # for weights that do not say how many they had


def notes_on_agent(
    name: str, agent: Agent, settings: dict[str, Any], fixed_rules: dict[str, Any], items: Items
) -> Iterator[str]:
    """`settings` are those that it plays under, and `fixed_rules` those that the user chose."""
    if agent.game.encodings[agent.obs].sees_all_cards:
        yield f"{name} reads obs={agent.obs}, so it sees all cards, the hidden ones too."
    yield from _assumptions(name, agent, settings, fixed_rules)
    yield from _changed_keywords(name, agent, settings)
    yield from _familiar_deals(name, agent, items)


def _assumptions(
    name: str, agent: Agent, settings: dict[str, Any], fixed_rules: dict[str, Any]
) -> Iterator[str]:
    assumed = agent.assumed if isinstance(agent, Model) else training_of(agent).get("assumed")
    if assumed:
        yield f"{name} {assumed}."
    unknown = [key for key in agent.game.keywords if key not in agent.chosen | fixed_rules]
    if unknown and not isinstance(agent, Baseline | ChatAgent):
        rules = ", ".join(f"{key}={settings[key]}" for key in unknown)
        yield f"{name} does not say which rules it was made for, so {rules} is assumed."


def _changed_keywords(name: str, agent: Agent, settings: dict[str, Any]) -> Iterator[str]:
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


def _familiar_deals(name: str, agent: Agent, items: Items) -> Iterator[str]:
    training = training_of(agent)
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


def notes_on_forfeits(report: Report) -> Iterator[str]:
    """A warning for each agent whose forfeited games could lift its rate out of its interval."""
    for row in report.results:
        games = report.games[row.agent]
        if "cut_off" in (games.dtype.names or ()) and (cut_off := int(games["cut_off"].sum())):
            yield f"The limit on tokens cut off {cut_off:,} of {row.agent}'s replies."
        at_fault = (games["illegal_moves"] > 0) | (games["no_actions"] > 0)
        forfeits = int((games["forfeited"] & at_fault).sum())
        if forfeits and (row.wins + forfeits) / row.games >= row.win_rate_ci[1]:
            faults = {"illegal moves": row.illegal_moves, "missing moves": row.no_actions}
            counts = " and ".join(f"{count:,} {kind}" for kind, count in faults.items() if count)
            yield (
                f"Warning: {row.agent} forfeited {forfeits:,} of {row.games:,} games through"
                f" {counts}, which is enough to decide its result."
                + (f" {MASK_REMEDIES}" if row.illegal_moves else "")
            )


def notes_on_deals(items: Items) -> Iterator[str]:
    deals = count_deals(items)
    if deals == 1:
        yield "Only a single deal was played, so the intervals are for that deal alone."
    elif deals < len(items):
        yield (
            f"These {len(items):,} games are of only {deals:,} different deals,"
            " so the intervals are clustered by deal."
        )


def notes_on_ceiling(
    game: Game, verdicts: Array, asked: bool | None, deals: Deals, variant: Variant
) -> Iterator[str]:
    if deals.suite and dict(deals.suite.variant) != dict(variant):
        yield f"These are not the rules of {deals.suite.name}, so its verdicts are not used."
    unsolved = int((verdicts == "").sum())
    if unsolved == len(verdicts) and asked is None and has_solver(game):
        yield "Solving these deals takes a while, so there is no ceiling unless you ask for it."
    if game.solved_as and unsolved < len(verdicts):
        yield f"The ceiling is {solver_for(game).title}'s, so it is an upper bound here."
