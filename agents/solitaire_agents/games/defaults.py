"""The shipped games' entries, with their tuned training settings, and the entry of any game."""

from functools import cache, partial
from importlib.metadata import entry_points
from itertools import product
from typing import cast

from solitaire_agents.games.entry import Entry
from solitaire_agents.games.greedy import TallestPile, Uncover, UncoverOrFound
from solitaire_agents.networks.readers import Slots
from solitaire_agents.networks.weights import Weights
from solitaire_agents.players.baselines import AlwaysPlay
from solitaire_agents.players.lookahead import Lookahead
from solitaire_agents.players.rule import Rule
from solitaire_agents.players.sampler import Sampler, SolverPlanner
from solitaire_agents.players.value import Value
from solitaire_env import load_game
from solitaire_env.authoring import Game
from solitaire_env.core.registry import constants_of
from solitaire_env.piles.design import design_of

_MOVES_PPO = {
    "obs": "moves",
    "optimizer": "muon",
    "learning_rate": 5e-3,
    "batch_size": 1024,
    "gae_lambda": 0.85,
}
# The defaults of a game that was made with the kit of piles and has no entry of its own.
_KIT_PPO = {**_MOVES_PPO, "steps": 1_500_000, "validations": 1, "validation_deals": 2000}
_KIT_A2C = {"obs": "moves", "gae_lambda": 0.85}
_KIT_VALUE = {
    "steps": 3_000_000,
    "width": 64,
    "guided": True,
    "learning_search": 32,
    "calibration_deals": 2000,
    "validations": 1,
    "validation_deals": 1000,
}


def _kit_entry(game: Game) -> Entry:
    return Entry(
        greedy=None if game.discard is None else AlwaysPlay,
        training={"ppo": _KIT_PPO, "a2c": _KIT_A2C, "value": _KIT_VALUE},
    )


_CELLS = [(row, lane) for row in range(7) for lane in range(7 - row)]  # the base, then the slots


def _places(*steps: tuple[int, int]) -> list[list[int]]:
    """For each action, the places that are so many rows up and lanes to the right of its slot."""
    place = {cell: index for index, cell in enumerate(_CELLS)}
    slots = [[place.get((r + up, c + right), -1) for up, right in steps] for r, c in _CELLS[7:]]
    return [*slots, [-1] * len(steps)]  # a discard has no slot


SLOTS = Slots(
    board="pyramid",
    pile="pile",
    fills=[place for (place,) in _places((0, 0))],
    under=_places((-1, 0), (-1, 1)),
    around=_places((0, -1), (0, 1), (1, -2), (1, 1)),
)

_PYRAMID = Entry(
    greedy=AlwaysPlay,
    rule=Rule,
    shipped=("ppo-cards", "ppo", "value-score", "value"),
    planner=partial(Lookahead, effort=400, depth=11),
    training={
        "ppo-cards": {
            "steps": 8_000_000,
            "optimizer": "muon",
            "learning_rate": 4e-3,
            "batch_size": 1024,
            "ent_coef": 0.04,
        },
        "ppo": {"steps": 24_000_000},
        "value": {
            "steps": 500_000_000,
            "width": 192,
            "endgame": 6,
            "top_score": 24,
            "validations": 2,
        },
    },
    suite="pyramid",
    quick_solves=500,
    slots=SLOTS,
)


_PLAY_OR_DISCARD = Entry(
    greedy=AlwaysPlay,
    rule=Rule,
    shipped=("ppo", "value"),
    planner=partial(Lookahead, effort=400, depth=11),
    # Playing is right on average, and with less entropy PPO stops trying anything else.
    training={
        "ppo": {"steps": 6_000_000, "ent_coef": 0.06},
        "a2c": {"ent_coef": 0.06},
        "value": {"steps": 150_000_000, "endgame": 6, "top_score": 24, "validations": 2},
    },
    suite="pyramid",
    quick_solves=500,
)


# A game is lost many moves before it ends, and most deals teach nothing about winning.
_LONG_VIEW = {"reward": "win", "winnable_only": True, "n_steps": 32, "gae_lambda": 0.9}

# On all deals, so that its chances hold on any. Wins are rare there, so targets look
# little further than a step.
_SCORPION_VALUE = {
    "steps": 25_000_000,
    "learning_rate": 0.1,
    "lambda": 0.2,
    "width": 64,
    "learning_search": 1,
    "search": 128,
    "validations": 2,
}

_ON_TOKENS = [("value", "tokens"), *product(("a2c", "ppo"), ("tokens", "visible"))]

_SCORPION = Entry(
    greedy=Uncover,
    shipped=("ppo", "value"),
    planner=Sampler,
    training={
        "value": _SCORPION_VALUE,
        **{f"{algo}-{obs}": {"winnable_only": True} for algo, obs in _ON_TOKENS},
        "a2c": {**_LONG_VIEW, "n_steps": 16},
        "ppo": {**_LONG_VIEW, "steps": 8_000_000, "learning_rate": 2e-3, "batch_size": 1024},
    },
    suite="scorpion-winnable",
    quick_solves=200_000,
)


def _klondike_planner(weights: Weights | Value) -> Lookahead:
    """The network on the first `facts`, which plays `draw=1`, is given the longer search."""
    if isinstance(weights, Weights) and weights.options["facts"] == "facts":
        return Lookahead(weights, effort=150, depth=4, search=96)
    return Lookahead(weights, effort=12, depth=4, search=48)


_KLONDIKE = Entry(
    greedy=UncoverOrFound,
    shipped=("ppo", "value"),
    planner=_klondike_planner,
    training={
        "ppo": {**_MOVES_PPO, "steps": 3_000_000, "validations": 10},
        "a2c": {"gae_lambda": 0.85},
        # A turn can hold thousands of positions, so the network guides the search while it learns.
        "value": {
            "steps": 16_000_000,
            "facts": "facts-v2",
            "learning_rate": 0.05,
            "lambda": 0.4,
            "width": 64,
            "guided": True,
            "learning_search": 64,
            "search": 256,
            "validations": 1,
            "validation_deals": 1000,
        },
    },
    suite="klondike",
    quick_solves=300,
)


_GOLF = Entry(
    greedy=AlwaysPlay,
    shipped=("ppo", "value"),
    planner=partial(Lookahead, effort=100, depth=6, search=256),
    training={
        "ppo": {**_MOVES_PPO, "steps": 4_000_000, "validations": 10, "ent_coef": 0.02},
        "a2c": {"gae_lambda": 0.85, "ent_coef": 0.02},
        # `top_score` is used only with reward="score". There is no exact `endgame`.
        "value": {"steps": 12_000_000, "top_score": 35, "validations": 4},
    },
    suite="golf",
    quick_solves=300,
)


_TRIPEAKS = Entry(
    greedy=AlwaysPlay,
    shipped=("ppo", "value"),
    planner=partial(Lookahead, effort=100, depth=6),
    planner_gains=lambda variant: False,
    training={
        "ppo": _KIT_PPO,
        "a2c": _KIT_A2C,
        # A turn has few positions, so all are listed.
        "value": {"steps": 25_000_000, "width": 64, "top_score": 28, "validations": 1},
    },
    suite="tripeaks",
    quick_solves=300,
)


_BLACK_HOLE = Entry(
    greedy=TallestPile,
    shipped=("ppo", "value"),
    planner=SolverPlanner,
    training={
        "ppo": _KIT_PPO,
        "a2c": _KIT_A2C,
        "value": {**_KIT_VALUE, "steps": 1_000_000, "top_score": 51},
    },
    suite="black-hole",
    quick_solves=50,
)


_VEGAS = Entry(
    greedy=AlwaysPlay,
    shipped=("ppo", "value"),
    planner=partial(Lookahead, effort=110, depth=8, search=96),
    planner_gains=lambda variant: variant["passes"] > 1,
    training={
        "ppo": _KIT_PPO,
        "a2c": _KIT_A2C,
        "value": {**_KIT_VALUE, "steps": 8_000_000, "lambda": 0.4, "search": 512},
    },
    suite="vegas",
    quick_solves=10,
)

_SHIPPED = {
    "pyramid": _PYRAMID,
    "play-or-discard": _PLAY_OR_DISCARD,
    "scorpion": _SCORPION,
    "klondike": _KLONDIKE,
    "golf": _GOLF,
    "tripeaks": _TRIPEAKS,
    "black-hole": _BLACK_HOLE,
    "vegas": _VEGAS,
}


def entry_of(game: str) -> Entry:
    """The `Entry` of a game, given by its short name or id.

    Another package gives its game one through the entry-point group `solitaire_agents.games`,
    under the game's short name, or as `ENTRY` in the module that holds the game.
    """
    return _entry_of(load_game(game))


@cache  # by the game and not by its name, which a notebook can give to a new one
def _entry_of(game: Game) -> Entry:
    if points := entry_points(group="solitaire_agents.games", name=game.name):
        return cast(Entry, points[game.name].load())
    default = _SHIPPED.get(game.name) or (_kit_entry(game) if design_of(game) else Entry())
    return cast(Entry, constants_of(game.name).get("ENTRY", default))
