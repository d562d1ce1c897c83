"""Who plays in an evaluation: agents and folders of runs, their names, and their common rules."""

from collections.abc import Container, Iterable, Iterator, Mapping
from hashlib import sha256
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.chat.agent import ChatAgent
from solitaire_agents.evaluation.deals import count_shared
from solitaire_agents.loading.adapters import as_agent
from solitaire_agents.loading.catalogue import agent_names
from solitaire_agents.loading.models import Model
from solitaire_agents.networks.weights import WEIGHTS_FILE, Weights
from solitaire_agents.players.agent import Agent
from solitaire_agents.players.baselines import Baseline, Random
from solitaire_agents.runs.run import RECORD, Curve, Run
from solitaire_env import FIRST_TRAINING_DEAL, load_game
from solitaire_env.authoring import Game, Variant
from solitaire_env.states.starts import Items, check_items

MAX_COMPARED = 100

_MAY_DIFFER = ("seed", "steps", "validation_deals", "validations")  # among one folder's seeds
_USUAL_VALIDATION_DEALS = 10_000  # for weights that do not say how many they had


def make_agents(
    given: Any, baseline: Any, game: Game, obs: str | None, rules: dict[str, Any]
) -> tuple[dict[str, Agent], Variant, str | None]:
    """Make the agents that `evaluate` is given. They choose the rules that `rules` leaves open.

    Returns:
        The agents under distinct names, with `random` last; the rules; and the baseline's name.
    """
    entries = _entries(given)
    if baseline is not None and _place_of(baseline, entries) is None:
        entries.append((None, baseline))
    for _, policy in entries:
        _check_one_agent(policy, game)

    # A name stands for the agent that suits the rules, so it is made once they are known.
    policies = [
        policy if is_agent_name(policy, game.name) else as_agent(policy, game, obs)
        for _, policy in entries
    ]
    variant = _common_variant([p for p in policies if isinstance(p, Agent)], game, rules)

    agents: dict[str, Agent] = {}
    random: Agent = Random(game.name)
    labels = []
    for (label, _), policy in zip(entries, policies, strict=True):
        agent = as_agent(policy, game, obs, **variant)
        if obs not in (None, agent.obs) and not isinstance(agent, Baseline):
            raise ValueError(f"{agent.name} reads obs={agent.obs!r}, so it cannot play on {obs!r}")
        if type(agent) is Random and label in (None, "random"):
            label = "random"
            random = agent
        elif label == "random":
            raise ValueError("the name 'random' is kept for the random agent")
        else:
            label = label or free_name(agent.name, agents)
            agents[label] = agent
        labels.append(label)
    place = None if baseline is None else _place_of(baseline, entries)
    return {**agents, "random": random}, variant, None if place is None else labels[place]


def is_agent_name(policy: Any, game: str) -> bool:
    """Whether it names a shipped agent, as "value" and "planner@4" do."""
    return isinstance(policy, str) and policy.partition("@")[0] in (*agent_names(game), "best")


def _check_one_agent(policy: Any, game: Game) -> None:
    if not isinstance(policy, str | Path) or is_agent_name(policy, game.name):
        return
    folder = Path(policy)
    if not (folder / WEIGHTS_FILE).exists() and any(folder.glob(f"*/{WEIGHTS_FILE}")):
        raise ValueError(
            f"{folder} holds runs in subfolders, such as the seeds of one setting: score them with"
            " compare, which takes other agents too, or give one subfolder"
        )


def _entries(given: Any) -> list[tuple[str | None, Any]]:
    """Each agent that was given, after its name if a dict named it."""
    if not isinstance(given, Mapping):
        return [(None, each) for each in (given if isinstance(given, list | tuple) else [given])]
    for name in given:
        if not (isinstance(name, str) and name):
            raise TypeError(f"an agent's name must be some text, not {name!r}")
    return list(given.items())


def _place_of(baseline: Any, entries: list[tuple[str | None, Any]]) -> int | None:
    """The first entry that is called so, or else the first that is it."""
    called = [label or _own_name(policy) for label, policy in entries]
    if isinstance(baseline, str) and baseline in called:
        return called.index(baseline)
    for place, (_, policy) in enumerate(entries):
        paths = isinstance(baseline, str | Path) and isinstance(policy, str | Path)
        if policy is baseline or (paths and Path(policy) == Path(baseline)):
            return place
    return None


def _own_name(policy: Any) -> str | None:
    return getattr(policy, "name", None) or getattr(policy, "__name__", None)


def free_name(wanted: str, taken: Container[str]) -> str:
    name = wanted
    copies = 1
    while name in taken or name == "random":
        copies += 1
        name = f"{wanted} ({copies})"
    return name


def _common_variant(agents: list[Agent], game: Game, settled: dict[str, Any]) -> Variant:
    chosen: dict[str, Any] = {}
    for agent in agents:
        for name, value in agent.chosen.items():
            if name not in settled and chosen.setdefault(name, value) != value:
                raise ValueError(
                    f"these agents were made for different rules, {name}={chosen[name]} and"
                    f" {name}={value}: say which to play"
                )
    return game.variant(**chosen | settled)


class StoredRun(NamedTuple):
    """What a comparison shows of a folder. A model that `save_agent` stored has no `Run`."""

    folder: Path
    game: str
    rules: dict[str, Any]
    digest: str  # of its weights
    settings: dict[str, Any]
    curve: Curve
    seed: int | None = None
    steps: int | None = None
    seconds: float | None = None
    finished: bool = True

    @classmethod
    def read(cls, folder: Path) -> "StoredRun":
        weights = Weights.load(folder / WEIGHTS_FILE)
        rules = dict(load_game(weights.game).split_keywords(weights.keywords)[0])
        numbers = b"".join(weights.arrays[name].tobytes() for name in sorted(weights.arrays))
        agent = (folder, weights.game, rules, sha256(numbers).hexdigest())
        if not (folder / RECORD).exists():
            return cls(*agent, weights.keywords, [], steps=weights.training.get("steps"))
        run = Run.read(folder)
        settings = {**run.plan.settings, "starts": run.plan.starts}
        return cls(*agent, settings, run.curve, run.plan.seed, run.steps, run.seconds, run.finished)


def name_entries(given: Any) -> dict[str, Any]:
    """The folders and agents that `compare` is given, under distinct names."""
    if isinstance(given, Iterable) and not isinstance(given, str | Mapping):
        given = list(given)
    entries = _entries(given)
    if not 1 <= len(entries) <= MAX_COMPARED:
        raise ValueError(
            f"compare takes from 1 to {MAX_COMPARED} folders and agents, not {len(entries):,}"
        )
    named: dict[str, Any] = {}
    for name, each in entries:
        if name is None and isinstance(each, str | Path):
            name = str(Path(each))
        elif name is None:
            name = str(_own_name(each) or type(each).__name__).strip("<>")
            name = free_name(name, named) if name in named else name
        if name in named:
            raise ValueError(f"{name} is given twice")
        named[name] = each
    return named


def read_runs(entries: dict[str, Any]) -> dict[str, list[StoredRun]]:
    """The seeds of each entry that is a folder, once all are seen to be comparable."""
    runs = {
        name: runs_in(Path(each))
        for name, each in entries.items()
        if isinstance(each, str | Path) and Path(each).is_dir()
    }
    every = [run for seeds in runs.values() for run in seeds]
    seen: dict[Path, StoredRun] = {}
    for run in every:
        _check_same_game(every[0], run)
        if seen.setdefault(run.folder.resolve(), run) is not run:
            raise ValueError(f"the run in {run.folder} is given twice")
    return runs


def game_of(entries: dict[str, Any], runs: dict[str, list[StoredRun]], game: str | None) -> str:
    """The game to compare them on: the one given, or else the first that an entry names."""
    for name, each in entries.items():
        if name in runs:
            game = game or runs[name][0].game
        elif isinstance(each, Agent):
            game = game or each.game.name
        elif isinstance(each, str | Path) and Path(each).suffix == ".npz":
            game = game or Weights.load(Path(each)).game
    for each in entries.values():
        if isinstance(each, str | Path) and not Path(each).exists() and ":" not in str(each):
            _check_is_agent_name(each, game)
    if game is None:
        raise ValueError("none of these is a trained run, so name the game (game=, --game)")
    return load_game(game).name


def _check_is_agent_name(given: str | Path, game: str | None) -> None:
    if game is None:
        raise FileNotFoundError(
            f"{given} is not a folder: if it names an agent, name the game (game=, --game)"
        )
    if not is_agent_name(given, game):
        names = ", ".join(agent_names(game))
        raise FileNotFoundError(f"{given} is not a folder, nor one of the agents {names} and best")


def runs_in(folder: Path) -> list[StoredRun]:
    """The run in a folder, or else those in its subfolders, which must be seeds of one plan."""
    if (folder / WEIGHTS_FILE).exists():
        return [StoredRun.read(folder)]
    runs = [StoredRun.read(path.parent) for path in sorted(folder.glob(f"[!.]*/{WEIGHTS_FILE}"))]
    if not runs:
        raise ValueError(
            f"{folder} holds no trained run: neither it nor a subfolder has {WEIGHTS_FILE}"
        )
    for first, second in combinations(runs, 2):
        _check_two_seeds(first, second)
    return sorted(runs, key=lambda run: run.seed or 0)


def _check_two_seeds(first: StoredRun, second: StoredRun) -> None:
    """Refuse two runs that are not independent tries of one setting."""
    _check_same_game(first, second)
    for key, value in first.settings.items():
        if key not in _MAY_DIFFER and second.settings.get(key, value) != value:
            raise ValueError(
                f"{first.folder} and {second.folder} differ in {key}, so they are not seeds of"
                " one setting: give each as a folder of its own"
            )
    if first.seed is not None and first.seed == second.seed:
        raise ValueError(f"{first.folder} and {second.folder} have the same seed, {first.seed}")
    if first.digest == second.digest:
        raise ValueError(
            f"{first.folder} and {second.folder} hold copies of the same weights, so they are not"
            " two seeds: remove one of them"
        )


def _check_same_game(first: StoredRun, second: StoredRun) -> None:
    if second.game != first.game:
        raise ValueError(
            f"{first.folder} plays {first.game} and {second.folder} plays {second.game}:"
            " runs of different games cannot be compared"
        )
    for key, value in second.rules.items():
        if value != first.rules[key]:
            raise ValueError(
                f"{first.folder} has {key}={first.rules[key]} and {second.folder} has"
                f" {key}={value}: runs under different rules cannot be compared"
            )


def notes_on_agent(
    name: str, agent: Agent, settings: dict[str, Any], fixed_rules: dict[str, Any], items: Items
) -> Iterator[str]:
    """`settings` are those that it plays under, and `fixed_rules` those that the user chose."""
    training = _training_of(agent)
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


def count_trained_on(agent: Agent, items: Items) -> int:
    """How many of the items are of deals that the agent's training started from."""
    starts = _training_of(agent).get("starts")
    if not starts:
        return 0
    numbers = all(isinstance(start, int) for start in starts)  # in any order: they were checked
    return count_shared(items, np.array(starts, np.uint64) if numbers else check_items(starts))


def _training_of(agent: Agent) -> dict[str, Any]:
    # A user's subclass may keep something else under this name, as torch's modules do.
    return agent.training if isinstance(agent.training, dict) else {}
