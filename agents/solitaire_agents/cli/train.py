"""solitaire-rl train and demo, and their settings as people type them."""

import re
import shlex
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from solitaire_agents.cli import options as o
from solitaire_agents.evaluation.deals import DEFAULT_DEALS
from solitaire_agents.evaluation.evaluate import evaluate
from solitaire_agents.runs.plan import Plan, make_plan
from solitaire_agents.runs.run import CURVE, Run, RunExistsError
from solitaire_agents.runs.settings import Setting, declared_settings
from solitaire_agents.training import loop as training
from solitaire_agents.training.loop import baselines_of
from solitaire_agents.training.seeds import Study, seed_runs, train_seeds
from solitaire_agents.utils.terminal import printable, printable_lines
from solitaire_env import load_game, read_deals
from solitaire_env.core.deals import MAX_DEALS
from solitaire_env.utils.errors import check_integer
from solitaire_env.utils.files import read_text

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

Algo = Annotated[str | None, Option(help="ppo, a2c, value or dqn.", show_default="ppo")]
Out = Annotated[Path | None, Option(help="The run's folder.", show_default="under runs/")]
Steps = Annotated[str | None, Option(metavar="COUNT", help="How long to train, as in 500k or 20M.")]
Seeds = Annotated[str | None, Option(metavar="A-B", help="Train one run a seed, in OUT/seed-N.")]
Pairs = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any setting; repeat it for more.")
]
Config = Annotated[Path | None, Option(help="A TOML file of settings, or a run to repeat.")]
ShowConfig = Annotated[
    bool, Option("--show-config", help="Print every setting as a TOML file, and stop.")
]
MayDiscard = Annotated[
    bool | None, Option("--may-discard/--never-discard", help="For the value: cards that fit, too?")
]
EvalDeals = Annotated[
    str | None,
    Option(
        metavar="N",
        help="Deals to score the agent on at the end; 0 skips that.",
        show_default=str(DEFAULT_DEALS),
    ),
]

DEMO_GAME = "pyramid"
DEMO_STEPS = "850k"
DEMO_VALIDATION: dict[str, Any] = {"validations": 5, "validation_deals": 2000}
MAX_SEEDS = 1000

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def train(
    game: o.GameName,
    algo: Algo = None,
    steps: Steps = None,
    out: Out = None,
    seed: Annotated[int | None, Option(help="One seed gives one run.", show_default="0")] = None,
    seeds: Seeds = None,
    jobs: o.Jobs = None,
    ray: o.Ray = None,
    device: Annotated[str, Option(help="A torch device, such as cuda.")] = "cpu",
    obs: Annotated[str | None, Option(help="An encoding, such as features or cards.")] = None,
    reward: Annotated[str | None, Option(help="win, progress or score.")] = None,
    rule: o.Rule = None,
    aces: o.Aces = None,
    may_discard: MayDiscard = None,
    deals_file: Annotated[Path | None, Option(help="Train on this file's deals alone.")] = None,
    eval_deals: EvalDeals = None,
    pairs: Pairs = None,
    config: Config = None,
    show_config: ShowConfig = False,
    resume: Annotated[bool, Option("--resume", help="Go on with the run in --out.")] = False,
    overwrite: o.Overwrite = False,
) -> None:
    """Train an agent with tuned defaults. Ctrl-C saves it.

    \b
    Examples:
      solitaire-rl train pyramid --steps 5M --out runs/first
      solitaire-rl train pyramid --out runs/first --resume
      solitaire-rl train pyramid --algo a2c --set learning_rate=0.01 --seeds 1-5 --jobs 2
      solitaire-rl train pyramid --algo value --show-config > value.toml
    """
    game = load_game(game).name
    o.at_most_one(resume=resume or None, overwrite=overwrite or None)
    o.at_most_one(seed=seed, seeds=seeds)
    if seeds is None and o.given(jobs=jobs, ray=ray):
        raise ValueError("--jobs and --ray share out several runs, so they need --seeds")
    scored = DEFAULT_DEALS if eval_deals is None else o.parse_count(eval_deals, "--eval-deals")
    check_integer("--eval-deals", scored, 0, MAX_DEALS)
    if seeds and eval_deals and scored:
        raise ValueError("--eval-deals is for one run: score the runs of --seeds with compare")
    total = None if steps is None else o.parse_count(steps, "--steps")
    flags = o.given(algo=algo, steps=total, seed=seed, obs=obs, reward=reward)
    rules = o.rules_of(game, rule, aces)
    flags |= o.given(may_discard=may_discard) | rules
    if deals_file is not None:
        flags["starts"] = read_deals(deals_file, game, o.say_skipped, **rules)
    asked = _asked(game, config, read_pairs(pairs), flags)
    folder = out or Path("runs", f"{game}-{asked.get('algo', 'ppo')}")
    numbers = None if seeds is None else parse_seeds(seeds)

    if not resume:
        plan = _plan(game=game, **parse_values(game, asked.get("algo", "ppo"), asked))
    else:
        stored = seed_runs(folder) if numbers else []
        plan = _resumed(game, stored[0] if stored else Run.load(folder)[0], asked)
    if show_config:
        print(plan.to_toml(), end="")
    elif numbers:
        where = o.given(jobs=jobs, ray=ray, device=None if device == "cpu" else device)
        before = {seed: _stamp(folder / f"seed-{seed}") for seed in numbers if overwrite}
        with _stoppable(lambda: _where_seeds_stopped(game, folder, before, where)):
            study = train_seeds(plan, folder, numbers, overwrite=overwrite, extend=resume, **where)
        _conclude_seeds(study)
    else:
        _train_one(plan, folder, device, overwrite, resume, scored)


def demo(steps: Steps = DEMO_STEPS, out: Out = None, seed: o.Seed = 0) -> None:
    """Train MaskablePPO on Pyramid Builder for about a minute, and score it.

    \b
    Examples:
      solitaire-rl demo
      solitaire-rl demo --steps 500k
    """
    folders = (Path("runs", f"demo-{number}") for number in count(1))
    folder = out or next(folder for folder in folders if not folder.exists())
    total = o.parse_count(steps or "", "--steps")
    plan = make_plan(DEMO_GAME, steps=total, seed=seed, **DEMO_VALIDATION)
    _train_one(plan, folder)


def _asked(
    game: str, config: Path | None, pairs: dict[str, str], flags: dict[str, Any]
) -> dict[str, Any]:
    """The settings that were given. The command line overrides the file."""
    if twice := pairs.keys() & flags.keys():
        raise ValueError(f"{min(twice)} is given twice: by --set and by its own option")
    asked = (read_config(config) if config else {}) | pairs | flags
    if (other := load_game(str(asked.pop("game", game))).name) != game:
        raise ValueError(f"these settings are for {other}, not for {game}")
    if "algo" in asked:
        asked["algo"] = str(asked["algo"]).lower()
    return asked


def _plan(**settings: Any) -> Plan:
    """`make_plan`, where a wrong key or type is the user's mistake and no bug."""
    try:
        return make_plan(**settings)
    except TypeError as error:
        raise ValueError(error) from None


def _resumed(game: str, run: Run, asked: dict[str, Any]) -> Plan:
    """The run's plan, with any new total of steps. It must have the other settings asked for."""
    run.check_has({"game": game, "algo": asked.get("algo")})
    asked = parse_values(game, run.plan.algo, {"obs": run.plan.keywords["obs"], **asked})
    wanted = _plan(**run.plan.settings | asked).settings
    run.check_has({key: wanted.get(key) for key in asked if key != "steps"})
    return replace(run.plan, steps=wanted["steps"])


@contextmanager
def _stoppable(farewell: Callable[[], str]) -> Iterator[None]:
    """Let SIGTERM end the command as Ctrl-C does, with a line that says how to go on."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", training.UnfinishedWarning)
            yield
    except KeyboardInterrupt:
        print(printable_lines(farewell()), file=sys.stderr)
        raise Exit(130) from None
    except RunExistsError as error:
        raise FileExistsError(f"{error} (train's --resume, --overwrite or --out)") from None
    finally:
        signal.signal(signal.SIGTERM, before)


def _train_one(
    plan: Plan,
    folder: Path,
    device: str = "cpu",
    overwrite: bool = False,
    resume: bool = False,
    eval_deals: int = DEFAULT_DEALS,
) -> None:
    before = _stamp(folder)
    with _stoppable(lambda: _where_it_stopped(folder, before)):
        if resume:
            run = training.resume(folder, steps=plan.steps, device=device)
        else:
            run = training.train(plan, folder, device=device, overwrite=overwrite)
        if not run.finished:
            raise KeyboardInterrupt
    curve = printable(str(folder / CURVE))
    print(f"Trained {run.steps:,} steps in {run.seconds:.0f} s. See {curve}.")
    if eval_deals:
        print()
        print(evaluate([folder, *baselines_of(plan.game)], plan.game, eval_deals))


def _stamp(folder: Path) -> dict[str, int]:
    """It changes when a run is saved in the folder."""
    return {path.name: path.stat().st_mtime_ns for path in folder.glob("*.npz")}


def _command(game: str, **options: Any) -> str:
    """The `train` command with these options, where True is a flag."""
    words = ["solitaire-rl", "train", game]
    for name, value in options.items():
        words += [f"--{name}"] if value is True else [f"--{name}", str(value)]
    return shlex.join(words)


def _where_it_stopped(folder: Path, before: dict[str, int]) -> str:
    if _stamp(folder) == before:
        return "Stopped before training began."
    run = Run.load(folder)[0]
    again = _command(run.plan.game, out=folder, resume=True)
    return f"Saved at {run.steps:,} of {run.plan.steps:,} steps. To go on: {again}"


def _where_seeds_stopped(
    game: str, folder: Path, before: dict[int, dict[str, int]], where: dict[str, Any]
) -> str:
    """`before` has the stamp of each seed that was to be overwritten."""
    begun = [seed for seed in before if _stamp(folder / f"seed-{seed}") != before[seed]]
    old = [seed for seed in before if before[seed] and seed not in begun]
    if not begun:
        return "Stopped. To go on, give the same command."
    if not old:
        return "Stopped. To go on, give the same command without --overwrite."
    old_seeds = ",".join(map(str, old))
    config = folder / f"seed-{begun[0]}"
    first = _command(game, out=folder, config=config, seeds=old_seeds, overwrite=True, **where)
    then = _command(game, out=folder, seeds=",".join(map(str, before)), resume=True, **where)
    return f"Stopped before replacing the old runs of seeds {old_seeds}. To go on:\n{first}\n{then}"


def _conclude_seeds(study: Study) -> None:
    for seed, run in study.runs.items():
        kept = f"{run.best['wins']:.1%} of its validation deals"
        print(f"seed {seed}: {run.steps:,} steps in {run.seconds:.0f} s; wins {kept}")
    if study.runs:
        print(f"\nTo score them: solitaire-rl compare {printable(shlex.quote(str(study.folder)))}")
    for seed, error in study.failures.items():
        why = printable(str(error) or repr(error))
        print(f"error: seed {seed} failed: {why}", file=sys.stderr)
    if study.failures:
        raise Exit(2)


def read_config(path: Path) -> dict[str, Any]:
    """The keys of a TOML file, or all the settings of the run in a folder."""
    if path.is_dir():
        return Run.load(path)[0].plan.settings
    try:
        config = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"{path} is not TOML, with lines such as gamma = 0.99: {error}") from None
    for key, value in config.items():
        if isinstance(value, dict):
            raise ValueError(f"{path} must list its settings with no [{key}] heading")
    return {_plain_key(key): value for key, value in config.items()}


def read_pairs(pairs: list[str] | None) -> dict[str, str]:
    """The keys of --set, with their values still as text."""
    typed: dict[str, str] = {}
    for pair in pairs or []:
        key, equals, value = pair.partition("=")
        if not equals:
            raise ValueError(f"--set takes KEY=VALUE, not {pair!r}")
        if typed.setdefault(_plain_key(key), value.strip()) != value.strip():
            raise ValueError(f"{key.strip()} is given twice, with different values")
    return typed


def parse_values(game: str, algo: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """Values with text read as each key's type. What cannot be read is left for `make_plan`."""
    declared = declared_settings(game, algo, str(values.get("obs")).strip("\"' ").lower())
    keys = {key.lower(): key for key in declared}
    parsed = {keys.get(key, key): value for key, value in values.items()}
    for key, value in parsed.items():
        if key in declared:
            parsed[key] = _parse(declared[key], value)
        elif key == "starts" and isinstance(value, str):
            try:
                parsed[key] = o.parse_deals(value)
            except ValueError:
                raise ValueError(f"starts takes deals such as 100 or 0-99, not {value!r}") from None
    return parsed


def parse_seeds(text: str) -> list[int]:
    """Seeds as in 1-5 or 1,4,7-9, each once."""
    seeds: list[int] = []
    for part in re.split(r"[,; ]+", re.sub(r" *[-\u2013] *", "-", text.strip(" ,;"))):
        if not (match := re.fullmatch(r"(\d{1,20})(?:-(\d{1,20}))?", part)):
            raise ValueError(f"--seeds takes seeds such as 1-5 or 1,4,7, not {text!r}")
        first = int(match[1])
        last = int(match[2] or match[1])
        if not 0 <= last - first < MAX_SEEDS - len(seeds):
            raise ValueError(f"--seeds {text} must name from 1 to {MAX_SEEDS:,} seeds")
        seeds += range(first, last + 1)
    return list(dict.fromkeys(seeds))


def _plain_key(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def _parse(setting: Setting, value: Any) -> Any:
    kind = type(setting.default)
    if kind is int and isinstance(value, float) and value.is_integer():
        return int(value)  # TOML reads 2e6 as a float
    if not isinstance(value, str):
        return value
    text = value.strip("\"' ")
    try:
        if kind is bool:
            return _TRUTHS[text.lower()]
        if setting.choices:
            return {str(choice).lower(): choice for choice in setting.choices}[text.lower()]
        if kind is list:
            return [int(part) for part in re.split(r"[,; ]+", text.strip("[]() ")) if part]
        return o.parse_count(text, "") if kind is int else kind(text)
    except (KeyError, ValueError):
        return value
