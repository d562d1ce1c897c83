"""Making an agent from its name, from a trained run, or from an ONNX file."""

import re
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from solitaire_agents.games import entry_of
from solitaire_agents.loading.onnx import is_onnx, onnx_agent
from solitaire_agents.networks.weights import TOKEN_POLICY, TOKEN_VALUE, WEIGHTS_FILE, Weights
from solitaire_agents.players.agent import Agent, check_seed
from solitaire_agents.players.baselines import Random
from solitaire_agents.players.lookahead import Lookahead
from solitaire_agents.players.policy import POLICIES
from solitaire_agents.players.value import Value
from solitaire_env import load_game
from solitaire_env.authoring import Variant
from solitaire_env.utils.errors import require

SHIPPED = Path(__file__).parents[1] / "shipped"
MAX_FACTOR = 1000
OWN_PLANNER = re.compile(r"planner(@(?P<effort>[^:]*))?:(?P<run>.+)")

_NETWORKS: dict[str, Callable[[Weights], Agent]] = {**POLICIES, "value": Value}
_IN_TORCH = {TOKEN_POLICY: "TokenPolicy", TOKEN_VALUE: "TokenValue"}  # imported when first played


def agent_names(game: str) -> list[str]:
    """The named agents of a game, from the simplest to the one that searches most."""
    entry = entry_of(game)
    names = ["random"]
    if entry.greedy:
        names.append("greedy")
    if entry.rule:
        names.append("rule")
    names += entry.shipped
    if entry.planner:
        names.append("planner")
    return names


def make_agent(
    name: str | Path, game: str, seed: int = 0, *, obs: str | None = None, **keywords: Any
) -> Agent:
    """An agent by name, or from the path of a run, of its weights, or of an ONNX file.

    Args:
        name: One of `agent_names(game)`, "best", or a path. "planner@4" is the planner with four
            times its usual effort, and "planner:runs/mine" plans with that run's value network.
        game: A short name or an id.
        seed: For the agent's random choices.
        obs: The encoding for an ONNX file that names none. Any other agent knows its own.
        **keywords: The game's own keywords. A name gives the agent that was trained for them,
            if there is one. By default an agent plays under those it was trained with.

    Examples:
        >>> make_agent("value", "pyramid", aces="rank").obs
        'cards'
    """
    played = load_game(game)
    names = agent_names(game)
    variant = played.variant(**keywords)
    if obs is not None and not is_onnx(name):
        raise TypeError(f"obs is for an ONNX file: {name} reads the encoding in its own `obs`")
    if name == "best":
        name = names[-1] if entry_of(game).planner_gains(variant) else "value"
    if isinstance(name, str) and (own := OWN_PLANNER.fullmatch(name)):
        agent = _planner(_stored(Path(own["run"]), played.name, obs), played.name, own["effort"])
    elif isinstance(name, str) and name.partition("@")[0] in names:
        agent = _named(name, played.name, variant)
    else:
        stored = _stored(Path(name), played.name, obs)
        agent = agent_from(stored) if isinstance(stored, Weights) else stored
    agent.name = str(name)
    agent.own_seed = check_seed(seed)
    agent.seed(agent.own_seed)
    return agent.under(**keywords)


def agent_from(weights: Weights) -> Agent:
    """The agent that plays these weights."""
    networks = _NETWORKS
    if name := _IN_TORCH.get(weights.network):
        require("train", f"a network on obs={weights.keywords.get('obs')!r}", "torch")
        networks = {weights.network: resolve_name(f"solitaire_agents.players.token_agents:{name}")}
    try:
        return networks[weights.network](weights)
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise ValueError(f"the weights do not fit a {weights.network!r} network: {error}") from None


def shipped_weights(name: str, game: str, **keywords: Any) -> Weights:
    """The weights of a shipped agent, as trained with these values of the game's own keywords.

    An agent that is made from weights plays under the rules that they were trained with. For other
    rules, use its `under`.

    Examples:
        >>> shipped_weights("value", "klondike", draw=1).keywords["draw"]
        1
    """
    played = load_game(game)
    variant = played.variant(**keywords)
    weights = _nearest_weights(name, played.name, variant)
    if played.split_keywords(weights.keywords)[0] != variant:
        raise ValueError(
            f"no weights named {name!r} were trained for {played.title} with {variant}:"
            " ask for the usual ones, and give these rules to the agent's `under`"
        )
    return weights


def _nearest_weights(name: str, game: str, variant: Variant) -> Weights:
    """Those trained for these rules if any were, and else the usual ones."""
    rules = "".join(f"-{key}{value}" for key, value in variant.changed.items())
    for path in (SHIPPED / f"{game}-{name}{suffix}.npz" for suffix in (rules, "")):
        if path.exists():
            return Weights.load(path)
    raise ValueError(f"no weights named {name!r} ship for {load_game(game).title}")


def _named(name: str, game: str, variant: Variant) -> Agent:
    entry = entry_of(game)
    name, times, factor = name.partition("@")
    if name == "planner" and entry.planner:
        return _planner(_nearest_weights("value", game, variant), game, factor if times else None)
    if times:
        raise ValueError(f"only the planner takes an effort after @, and {name} does not")
    if name == "random":
        return Random(game)
    if name == "greedy" and entry.greedy:
        return entry.greedy(game)
    if name == "rule" and entry.rule:
        return entry.rule(game)
    return agent_from(_nearest_weights(name, game, variant))


def _planner(stored: Weights | Agent, game: str, factor: str | None) -> Agent:
    value = agent_from(stored) if isinstance(stored, Weights) else stored
    if not isinstance(value, Value):
        raise ValueError("a planner needs a value network, from a run of train --algo value")
    # A game's own planner is promised the weights, where the network is the compiled one.
    network: Any = stored if type(value) is Value else value
    planner = (entry_of(game).planner or Lookahead)(network)
    if factor is not None:
        planner.effort = max(round(planner.effort * _factor(factor)), 1)
    return planner


def _factor(text: str) -> float:
    if not re.fullmatch(r"\d{1,4}(\.\d{1,6})?", text) or not 0 < float(text) <= MAX_FACTOR:
        raise ValueError(
            f"the effort after @ must be above 0 and at most {MAX_FACTOR:,}, as in planner@0.5,"
            f" not {text!r}"
        )
    return float(text)


def _stored(path: Path, game: str, obs: str | None) -> Weights | Agent:
    """The weights of a run, or the agent of an ONNX file."""
    if not path.exists():
        raise ValueError(
            f"{str(path)!r} is neither a trained run nor an agent for {game}:"
            f" the names are {', '.join(agent_names(game))} and best"
        )
    if is_onnx(path):
        return onnx_agent(path, game, obs)
    if path.suffix == ".zip":
        raise ValueError(
            f"loading {path} would unpickle it, which can run code: if you trust it, load it with"
            " Stable-Baselines3 and pass the model to solitaire_agents.evaluate"
        )
    weights = Weights.load(_weights_file_in(path) if path.is_dir() else path)
    if weights.game != game:
        raise ValueError(f"{path} was trained on {weights.game}, so it cannot play {game}")
    return weights


def _weights_file_in(folder: Path) -> Path:
    if (folder / WEIGHTS_FILE).exists():
        return folder / WEIGHTS_FILE
    if any(folder.glob(f"*/{WEIGHTS_FILE}")) or any(folder.glob("seed-*.onnx")):
        raise ValueError(
            f"{folder} holds several agents, such as the seeds of one setting: score them with"
            " compare, which takes other agents too, or give one of them"
        )
    raise ValueError(f"{folder} is not a trained run: it has no {WEIGHTS_FILE}")
