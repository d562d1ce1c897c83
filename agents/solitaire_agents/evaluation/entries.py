"""The entries of `compare` and `benchmark`: their names, their game, and the seeds of each."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from solitaire_agents.evaluation.agents import free_name, given_agents, is_agent_name, own_name
from solitaire_agents.loading.adapters import imported_agent, is_seed_list, names_an_import
from solitaire_agents.loading.catalogue import OWN_PLANNER, agent_names
from solitaire_agents.loading.onnx import is_onnx, read_onnx
from solitaire_agents.networks.weights import WEIGHTS_FILE, Weights
from solitaire_agents.players.agent import Agent
from solitaire_agents.runs.run import RECORD, Curve, Run
from solitaire_env import load_game

MAX_COMPARED = 100

_MAY_DIFFER = ("seed", "steps", "validation_deals", "validations")  # among one folder's seeds


class StoredRun(NamedTuple):
    """What a comparison shows of a run's folder. One from `save_agent` has no curve or seed."""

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


class Seed(NamedTuple):
    """One agent of an entry."""

    agent: Any  # anything that `evaluate` takes
    label: str  # its name in the report of all single agents
    number: int | None = None  # the seed of its training, or its index in a list
    run: StoredRun | None = None


class ComparedEntry(NamedTuple):
    """One row of a comparison."""

    given: Any
    seeds: list[Seed]
    fixed: bool  # it is one agent, and neither a folder nor a list

    @property
    def runs(self) -> list[StoredRun]:
        return [seed.run for seed in self.seeds if seed.run]


def name_entries(given: Any) -> dict[str, Any]:
    """What `compare` or `benchmark` is given, as a dict with a distinct name for each entry."""
    if isinstance(given, Iterable) and not isinstance(given, str | Mapping):
        given = list(given)
    entries = given_agents(given)
    if not 1 <= len(entries) <= MAX_COMPARED:
        raise ValueError(
            f"compare takes from 1 to {MAX_COMPARED} folders and agents, not {len(entries):,}"
        )
    named: dict[str, Any] = {}
    for name, each in entries:
        if name is None and is_seed_list(each):
            raise TypeError('a list of seeds needs a name, as in {"mine": [first, second, third]}')
        if name is None and isinstance(each, str | Path):
            name = str(Path(each))
        elif name is None:
            name = str(own_name(each) or type(each).__name__).strip("<>")
            name = free_name(name, named) if name in named else name
        if name in named:
            raise ValueError(f"{name} is given twice")
        named[name] = each
    return named


def game_of(named: Mapping[str, Any], game: str | None) -> str:
    """The short name of the game that is given, or else of the first that an entry names."""
    agents = [
        agent for each in named.values() for agent in (each if is_seed_list(each) else [each])
    ]
    game = game or next(filter(None, map(_game_named_by, agents)), None)
    if game is not None:
        return load_game(game).name
    if missing := [agent for agent in agents if _is_missing(agent)]:
        raise FileNotFoundError(
            f"{missing[0]} is not a folder: if it names an agent, name the game (game=, --game)"
        )
    raise ValueError("none of these is a trained run, so name the game (game=, --game)")


def _game_named_by(agent: Any) -> str | None:
    if isinstance(agent, Agent):
        return agent.game.name
    if not isinstance(agent, str | Path):
        return None
    path = Path(agent)
    files = [path] if path.suffix == ".npz" else _weights_in(path)
    return Weights.load(files[0]).game if files else None


def _weights_in(folder: Path) -> list[Path]:
    """The folder's own weights file, or else those of its subfolders."""
    return [*folder.glob(WEIGHTS_FILE)] or sorted(folder.glob(f"[!.]*/{WEIGHTS_FILE}"))


def _is_missing(agent: Any) -> bool:
    if not isinstance(agent, str | Path) or names_an_import(agent):
        return False
    return not Path(agent).exists() and not OWN_PLANNER.fullmatch(str(agent))


def read_entries(named: Mapping[str, Any], game: str) -> dict[str, ComparedEntry]:
    """Each entry with its seeds.

    Raises:
        ValueError: Runs are of different games or rules, or the seeds of an entry are not distinct.
    """
    entries = {name: read_entry(name, given, game) for name, given in named.items()}
    runs = [run for entry in entries.values() for run in entry.runs]
    seen: dict[Path, StoredRun] = {}
    for run in runs:
        _check_same_game(runs[0], run)
        if seen.setdefault(run.folder.resolve(), run) is not run:
            raise ValueError(f"the run in {run.folder} is given twice")
    return entries


def read_entry(name: str, given: Any, game: str) -> ComparedEntry:
    if names_an_import(given):
        given = imported_agent(given, game)
    if is_seed_list(given):
        seeds = _seeds_listed(name, given, game)
    elif isinstance(given, str | Path) and Path(given).is_dir():
        seeds = _seeds_in(Path(given))
    elif _is_missing(given) and not is_agent_name(given, game):
        kind = "file" if is_onnx(given) else "folder"
        names = ", ".join(agent_names(game))
        raise FileNotFoundError(f"{given} is not a {kind}, nor one of the agents {names} and best")
    else:
        return ComparedEntry(given, [Seed(given, name)], fixed=True)
    _check_no_copies(seeds)
    return ComparedEntry(given, seeds, fixed=False)


def _seeds_listed(name: str, agents: Sequence[Any], game: str) -> list[Seed]:
    check_seed_list(name, agents)
    seeds = []
    for index, agent in enumerate(agents):
        label = str(agent) if isinstance(agent, str | Path) else f"{name}[{index}]"
        entry = read_entry(label, agent, game)
        if len(entry.seeds) > 1 or is_seed_list(entry.given):
            raise ValueError(f"each item of {name} must be one seed, and {label} holds seeds")
        seeds.append(entry.seeds[0]._replace(number=index))
    return seeds


def check_seed_list(name: str, agents: Sequence[Any]) -> None:
    """Refuse a list that is empty, or that has one object or one path twice."""
    if not agents:
        raise ValueError(f"{name} is an empty list: give it an agent for each seed")
    first_index: dict[Path | int, int] = {}
    for index, agent in enumerate(agents):
        identity = _path_of(agent) if isinstance(agent, str | Path) else id(agent)
        if (first := first_index.setdefault(identity, index)) != index:
            raise ValueError(
                f"items {first} and {index} of {name} are the same agent, given twice, so they are"
                " not two seeds"
            )


def _path_of(agent: str | Path) -> Path:
    path = Path(agent).resolve()
    return path.parent if path.name == WEIGHTS_FILE else path


def _seeds_in(folder: Path) -> list[Seed]:
    """The run in a folder, or the runs in its subfolders, or its files `seed-N.onnx`."""
    runs = [StoredRun.read(path.parent) for path in _weights_in(folder)]
    exported = [Seed(path, str(path), number) for number, path in sorted(_onnx_files(folder))]
    if runs and exported:
        raise ValueError(f"{folder} holds both runs and ONNX files: keep them in separate folders")
    if not runs and not exported:
        raise ValueError(
            f"{folder} holds no trained run: neither it nor a subfolder has {WEIGHTS_FILE}, and it"
            " has no files such as seed-0.onnx"
        )
    for run in runs[1:]:
        _check_one_setting(runs[0], run)
    runs.sort(key=lambda run: run.seed or 0)
    seeds = exported or [Seed(run.folder, str(run.folder), run.seed, run) for run in runs]
    for one, other in pairwise(seeds):
        if one.number is not None and one.number == other.number:
            raise ValueError(f"{one.label} and {other.label} have the same seed, {one.number}")
    return seeds


def _onnx_files(folder: Path) -> Iterator[tuple[int, Path]]:
    for path in folder.iterdir():
        if is_onnx(path) and (match := re.fullmatch(r"seed-(\d+)", path.stem)):
            yield int(match[1]), path


def _check_one_setting(first: StoredRun, second: StoredRun) -> None:
    _check_same_game(first, second)
    for key, value in first.settings.items():
        if key not in _MAY_DIFFER and second.settings.get(key, value) != value:
            raise ValueError(
                f"{first.folder} and {second.folder} differ in {key}, so they are not seeds of"
                " one setting: give each as a folder of its own"
            )


def _check_no_copies(seeds: list[Seed]) -> None:
    first_with: dict[str, Seed] = {}
    for seed in seeds:
        if seed.run:
            digest = seed.run.digest
        elif is_onnx(seed.agent) and Path(seed.agent).is_file():  # not "planner:value.onnx"
            digest = sha256(read_onnx(Path(seed.agent))).hexdigest()
        else:
            continue
        if (first := first_with.setdefault(digest, seed)) is not seed:
            raise ValueError(
                f"{first.label} and {seed.label} hold copies of the same weights, so they are not"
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
