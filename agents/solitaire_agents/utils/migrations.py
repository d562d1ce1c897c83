"""All that exists only to open what earlier releases of this package stored.

Each function takes what any release wrote, and returns it in today's form.
"""

import re
import time
from collections.abc import Mapping
from typing import Any

from solitaire_env import load_game
from solitaire_env.utils.migrations import FINDER, MovedNames

# The modules that stored files name, and that are gone or have lost a class.
STORED_MODULES = """adapters chat evaluation.comparison evaluation.comparison_report
    evaluation.figures evaluation.rows games games.black_hole games.klondike games.scorpion
    interactive networks.slots plan players.agent players.policy players.search
    players.value_network replay reviewing reviewing.report run training training.plan weights
    workers"""

# Where each name that they held is now.
STORED_NAMES = {
    "chat.agent": "ChatAgent",
    "chat.conversation": "Conversation Reply Transcript Turn",
    "evaluation.benchmark": "Score",
    "evaluation.judged": "Judgement",
    "evaluation.report": "Comparison",
    "evaluation.statistics": "Luck",
    "evaluation.table": "Ceiling Difference Row",
    "games.greedy": "TallestPile Uncover UncoverOrFound",
    "loading.adapters": "_Batched _Function",
    "loading.models": "Model",
    "loading.preprocessing": "Normalizer Preprocessing Stacker",
    "networks.old_token_reader": "TokenReader",
    "networks.readers": "Blocks SlotReader Slots",
    "networks.value_network": "ValueNetwork",
    "networks.weights": "Weights",
    "players.baselines": "AlwaysPlay Baseline Random",
    "players.playing": "AgentError",
    "players.turn": "Tree",
    "runs.plan": "Plan",
    "runs.run": "Run RunExistsError",
    "training.loop": "UnfinishedWarning",
    "ui.replay": "Replay",
    "ui.review": "Review ShownCard",
    "utils.workers": "WorkerError",
}
RENAMED = {"FolderRow": "Row", "SeedRow": "Row"}

MOVED = MovedNames("solitaire_agents", STORED_MODULES, STORED_NAMES, RENAMED)
FINDER.packages.append(MOVED)

# What format 1 of weights calls the layers of an action scorer.
_FORMAT_1_LAYERS = {
    "read": "embed",
    "digest": "hidden",
    "survey": "context",
    "judge": "actor",
    "advise": "actor_context",
    "appraise": "critic",
}
# Release 0.1 had a value network for one game only, and so stored none of these options.
_FIRST_VALUE_OPTIONS = {
    "facts": "facts-v1",
    "search": 256,
    "guided": False,
    "endgame": 0,
    "top_score": 24,
}


def layer_key(stored: str) -> str:
    """Today's key for an array of weights, such as "policy/scorer.read.bias"."""
    return re.sub(r"\w+(?=\.(weight|bias)$)", lambda m: _FORMAT_1_LAYERS.get(m[0], m[0]), stored)


def value_options(keywords: Mapping[str, Any], stored: dict[str, Any]) -> dict[str, Any]:
    """A value network's options, with those that earlier releases did not store."""
    if "facts" in stored:
        return {"guided": False, "endgame": 0, "merges": True, **stored}
    for_wins = {} if keywords.get("reward") == "score" else {"top_score": 0}
    return {**_FIRST_VALUE_OPTIONS, "merges": False, **for_wins, **stored}


def plan_tuning(algo: str, keywords: Mapping[str, Any], stored: dict[str, Any]) -> dict[str, Any]:
    """A plan's settings, with those that release 0.1 did not store and had otherwise than today."""
    if algo == "ppo" and "flat" not in stored:
        return {"flat": keywords.get("obs") in ("cards", "onehot"), **stored}
    if algo == "value" and "facts" not in stored and keywords.get("obs") != "tokens":
        return {**_FIRST_VALUE_OPTIONS, "learning_search": 256, **stored}
    return stored


def predates_token_network(tuning: Mapping[str, Any]) -> bool:
    """Whether a plan on `tokens` or `visible` is from release 0.4, and trains an `ActionScorer`."""
    return "rounds" not in tuning


def holds_an_action_scorer(state_dict: Mapping[str, Any]) -> bool:
    """On `tokens` or `visible`, only this tells a zip of release 0.4 from a later one."""
    return "mlp_extractor.embed.weight" in state_dict


def report_fields(stored: dict[str, Any]) -> dict[str, Any]:
    """Release 0.1 pickled reports without `rules`."""
    if "rules" in stored:
        return stored
    return {**stored, "rules": dict(load_game(stored["game"]).variant(aces=stored["aces"]))}


def row_fields(stored: dict[str, Any]) -> dict[str, Any]:
    """Releases before 0.4 pickled three kinds of row, which named their agents in three ways."""
    return {
        "agent": stored.get("name") or stored.get("folder"),
        "statistics": {"discard_rate": stored.get("discard_rate")},
        **stored,
    }


def vec_env_fields(stored: dict[str, Any]) -> dict[str, Any]:
    """Release 0.1 did not keep the time at which a VecEnv was made."""
    return {"_made_at": time.time(), **stored}


def transcript_fields(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Version 1 of transcripts lacks `history_turns`."""
    return {"history_turns": None, **stored}
