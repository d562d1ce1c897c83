"""The agents, and making one from its name or from a trained run."""

from collections.abc import Callable
from pathlib import Path

from solitaire_agents.players.agent import Agent
from solitaire_agents.players.baselines import AlwaysPlay, Random, Uncover
from solitaire_agents.players.networks import Mlp, Scorer
from solitaire_agents.players.pyramid_planner import PyramidPlanner
from solitaire_agents.players.scorpion_planner import ScorpionPlanner
from solitaire_agents.players.value import Value
from solitaire_agents.seeding import check_seed
from solitaire_agents.weights import WEIGHTS_FILE, Weights
from solitaire_env.registry import load_game

__all__ = ["Agent", "agent_from", "agent_names", "make_agent"]

SHIPPED = Path(__file__).parent.parent / "shipped"

_NETWORKS: dict[str, Callable[[Weights], Agent]] = {"scorer": Scorer, "mlp": Mlp, "value": Value}
_GREEDY = {"pyramid": AlwaysPlay, "play-or-discard": AlwaysPlay, "scorpion": Uncover}
_PLANNERS = {"pyramid": (PyramidPlanner, "value"), "scorpion": (ScorpionPlanner, "ppo")}
_LEARNED = {
    "pyramid": ["ppo", "value-score", "value"],
    "scorpion": ["ppo"],
    "play-or-discard": ["ppo"],
}


def agent_names(game: str) -> list[str]:
    """The named agents of a game, from the weakest to the strongest."""
    game = load_game(game).name
    greedy, planner = ["greedy"] * (game in _GREEDY), ["planner"] * (game in _PLANNERS)
    return ["random", *greedy, *_LEARNED.get(game, []), *planner]


def make_agent(name: str | Path, game: str, seed: int = 0, aces: str | None = None) -> Agent:
    """An agent by name, or from the path of a run or of its weights.

    `aces` is the rule to play under; by default, the one that the agent was trained with.
    """
    rules, names = load_game(game), agent_names(game)
    if aces is not None:
        rules.ace_rule(aces)
    if name == "best":
        name = names[-1]
    agent = _named(str(name), rules.name) if name in names else _stored(Path(name), rules.name)
    agent.name, agent.own_seed = str(name), check_seed(seed)
    agent.seed(agent.own_seed)
    return agent if aces is None else agent.under(aces)


def agent_from(weights: Weights) -> Agent:
    try:
        return _NETWORKS[weights.network](weights)
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise ValueError(f"the weights do not fit a {weights.network!r} network: {error}") from None


def _named(name: str, game: str) -> Agent:
    if name == "random":
        return Random(game)
    if name == "greedy":
        return _GREEDY[game](game)
    if name == "planner":
        planner, guide = _PLANNERS[game]
        return planner(Weights.load(SHIPPED / f"{game}-{guide}.npz"))
    return _stored(SHIPPED / f"{game}-{name}.npz", game)


def _stored(path: Path, game: str) -> Agent:
    if not path.exists():
        raise ValueError(
            f"{str(path)!r} is neither a trained run nor an agent for {game}:"
            f" the names are {', '.join(agent_names(game))} and best"
        )
    if path.suffix == ".zip":
        raise ValueError(
            f"loading {path} would unpickle it, which can run code: if you trust it, load it with"
            " Stable-Baselines3 and pass the model to solitaire_agents.evaluate"
        )
    if path.is_dir() and not (path := path / WEIGHTS_FILE).exists():
        raise ValueError(f"{path.parent} is not a trained run: it has no {WEIGHTS_FILE}")
    weights = Weights.load(path)
    if weights.game != game:
        raise ValueError(f"{path} was trained on {weights.game}, so it cannot play {game}")
    return agent_from(weights)
