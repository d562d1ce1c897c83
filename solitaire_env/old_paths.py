"""The import paths of earlier releases, which programs, pickles and datasets still name."""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# Each package's modules that have moved, and where to.
_ENV_MODULES = {
    "api": "for_users",
    "batch": "engine.batch",
    "bits": "kernels.bits",
    "cards": "deck.cards",
    "compiling": "kernels.compiling",
    "core": "contract",
    "core.bits": "kernels.bits",
    "core.cards": "deck.cards",
    "core.encoding": "contract.encoding",
    "core.errors": "errors",
    "core.game": "contract.game",
    "core.registry": "contract.registry",
    "core.scene": "contract.scene",
    "core.variant": "contract.variant",
    "deals": "deck.deals",
    "decks": "records.decks",
    "encoding": "contract.encoding",
    "engine.settings": "engine.keywords",
    "env": "envs.single",
    "game": "contract.game",
    "registry": "contract.registry",
    "render.scene": "contract.scene",
    "render.suits": "drawing.symbols",
    "requests": "records.starts",
    "saving": "records.saving",
    "settings": "engine.keywords",
    "spares": "engine.buffers",
    "state": "records.state",
    "steps": "engine.steps",
    "suites": "records.starts",
    "threads": "kernels.threads",
    "vector": "envs.vector",
    "wrappers": "envs.wrappers",
}
_AGENTS_MODULES = {
    "archive": "networks.archive",
    "adapters.preprocessing": "adapters.models",
    "evaluation.adjusted": "evaluation.statistics",
    "evaluation.comparison": "evaluation.report",
    "evaluation.comparison_report": "evaluation.report",
    "evaluation.figures": "evaluation.table",
    "evaluation.judged": "evaluation.play",
    "evaluation.rows": "evaluation.table",
    "evaluation.page": "evaluation.formats.page",
    "evaluation.sheet": "evaluation.report",
    "jobs": "workers",
    "players.adapters": "adapters",
    "players.chains": "players.turns",
    "players.networks": "players.policy",
    "players.pyramid_planner": "players.lookahead",
    "players.scorpion_planner": "players.sampling",
    "players.value_net": "networks.value_network",
    "playthrough": "players.playthrough",
    "progress": "display",
    "recording": "datasets",
    "seeding": "players.seeding",
    "training.deep": "training.ppo",
    "training.plan": "runs.plan",
    "training.run": "runs.run",
    "training.td": "training.td_lambda",
    "weights": "networks.weights",
}
MODULES = {
    **{f"solitaire_env.{old}": f"solitaire_env.{new}" for old, new in _ENV_MODULES.items()},
    **{
        f"solitaire_agents.{old}": f"solitaire_agents.{new}" for old, new in _AGENTS_MODULES.items()
    },
    "solitaire_agents.players.value_inputs": "solitaire_env.games.pyramid.facts_v1",
}

# The names that a module no longer holds, by the module that does. `old=new` was renamed too.
_NAMES = {
    "solitaire_env": {
        "authoring": """Afterstates Array BITS_A_CARD Block CARD_BITS CARD_HEIGHT CARD_WIDTH Caption
            Card DealFormat Encoding FAN_STEP Field Game HEIGHT Hidden Move Notation Pruning Record
            Rules Scene SolvitaireFormat Space Statistic Variant WIDTH action_encodings bits cards
            compiled draw_below facts_encoding in_parts kernel new_stream note_fact
            revealed_encoding""",
        "contract.game": "MAX_STEPS",
        "contract.registry": "IDS registrations",
        "deck.deals": "MAX_DEALS STREAM check_deal draw draw_deal shuffle",
        "drawing.svg": "SVG_FIGURES item_svg scene_of",
        "engine.arguments": "MAX_GAMES",
        "engine.batch": "Batch Outcome View info_of",
        "engine.keywords": "Settings",
        "errors": "check_choice check_integer require",
        "files": "check_writable write_atomically",
        "kernels.threads": "cores",
        "records.decks": "Deck read_text",
        "records.starts": "Items check_items check_starts read_options SUITES Suite known_verdicts",
        "records.state": "check_state",
        "render": "RENDER_METADATA Renderer open_window",
        "solver": "BUDGET",
        "solver.solving": "DEALER_BUDGET solver_for",
        "solver.search": "VERDICTS WINNABLE Workspace new_workspace search_for",
    },
    "solitaire_env.core.registry": {"contract.game": "load_game"},
    "solitaire_env.encoding": {"contract.encoding": "CARD_WIDTH=BITS_A_CARD"},
    "solitaire_env.registry": {"contract.game": "load_game"},
    "solitaire_env.spares": {"engine.buffers": "Spares=Buffers"},
    "solitaire_agents": {
        "evaluation.statistics": "paired_difference wilson",
        "games": "AlwaysPlay Baseline Entry Slots entry_of",
        "interactive.game": "Sitting=InteractiveGame",
        "networks.weights": "Weights",
        "players.agent": "best_legal",
        "shipped.catalogue": "agent_from",
        "training": "Plan Study UnfinishedWarning",
        "workers": "WorkerError",
    },
    "solitaire_agents.players": {"shipped.catalogue": "agent_from agent_names make_agent"},
}
_NAMES["solitaire_env.api"] = _NAMES["solitaire_env"]


def names_that_left(module: str) -> dict[str, tuple[str, str]]:
    """For each name that a module no longer holds: its module now, and its name there."""
    package = module.partition(".")[0]
    found = {}
    for home, names in _NAMES.get(module, {}).items():
        for name in names.split():
            old, _, new = name.partition("=")
            found[old] = (f"{package}.{home}", new or old)
    return found


def moved_name(module: str, name: str) -> Any:
    """What a name or a submodule that has left a module stands for. It serves as `__getattr__`."""
    if place := names_that_left(module).get(name):
        home, new_name = place
        return getattr(import_module(home), new_name)
    if f"{module}.{name}" in MODULES:
        return import_module(f"{module}.{name}")
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


class _OldModules(MetaPathFinder, Loader):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in MODULES:
            return None
        is_package = any(other.startswith(f"{name}.") for other in MODULES)
        return ModuleSpec(name, self, is_package=is_package)

    def exec_module(self, module: ModuleType) -> None:
        old = module.__name__
        names = vars(import_module(MODULES[old]))
        vars(module).update({name: names[name] for name in names if not name.startswith("__")})
        vars(module).update(__doc__=names["__doc__"], __getattr__=partial(moved_name, old))
        for name in names_that_left(old):  # `import *` does not ask `__getattr__`
            setattr(module, name, moved_name(old, name))


def install() -> None:
    sys.meta_path.append(_OldModules())
