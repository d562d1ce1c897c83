"""Train a language model to play Golf with TRL's GRPO, rewarded by the win chance of its move.

It needs `pip install trl`. Usage: python examples/grpo.py [STEPS] [MODEL]
"""

import os
import sys

# TRL reports its use to Hugging Face unless this is set before it is imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import gymnasium as gym
import numpy as np
import torch
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from solitaire_agents import label, make_agent
from solitaire_env import FIRST_TRAINING_DEAL, NO_ACTION, State, TextEnv

STEPS = int(sys.argv[1]) if len(sys.argv) > 1 else 500
MODEL = sys.argv[2] if len(sys.argv) > 2 else "HuggingFaceTB/SmolLM2-135M-Instruct"
GAME = "solitaire/Golf-v0"
MAX_TOKENS = 24  # of a reply; a model that reasons needs far more
REFUSED = -1.0  # a legal move earns from 0, for the worst one, to 1, for the best

env = TextEnv(gym.make(GAME))
judge = make_agent("value", GAME)
rng = np.random.default_rng(0)


def decisions(deal):
    """The positions of one of the judge's own games in which the choice of move matters."""
    state = State.new(GAME, deal=deal)
    while state.legal:
        chances = label([state], judge)[0]
        if np.nanmax(chances) - np.nanmin(chances) > 0.05:
            yield state
        state = state.after(np.nanargmax(chances))


states = []
deal = FIRST_TRAINING_DEAL  # evaluations play the deals below it
while len(states) < STEPS:
    if found := list(decisions(deal)):
        states.append(found[rng.integers(len(found))])
    deal += 1
prompts = [env.reset(options={"state": state})[0] for state in states]
labels = label(states, judge)
dataset = Dataset.from_list(
    [{"prompt": [{"role": "user", "content": text}], "row": i} for i, text in enumerate(prompts)]
)


def is_cut_off(tokens):
    """`evaluate --chat` refuses such a reply: its move may have lost a word."""
    return len(tokens) >= MAX_TOKENS and tokens[-1] != trainer.processing_class.eos_token_id


def move_quality(completions, completion_ids, row, log_metric, **_):
    """TRL passes the dataset's other columns by name, with an entry for each completion."""
    rewards = []
    for (message,), tokens, i in zip(completions, completion_ids, row, strict=True):
        env.reset(options={"state": states[i]})
        action = env.step(message["content"])[4]["action"]
        worst = np.nanmin(labels[i])
        best = np.nanmax(labels[i])
        refused = action == NO_ACTION or is_cut_off(tokens)
        rewards.append(REFUSED if refused else (labels[i, action] - worst) / (best - worst))
    log_metric("legal", np.mean(np.array(rewards) != REFUSED))
    return rewards


def has_move_line(completions, **_):
    """A small model needs this hint of the format, since at first few of its moves are legal."""
    return [0.5 * ("Move:" in message["content"]) for (message,) in completions]


config = GRPOConfig(
    output_dir="runs/grpo",
    max_steps=STEPS,
    num_generations=4,  # replies to one prompt, which are measured against each other
    per_device_train_batch_size=1,  # to spare memory
    gradient_accumulation_steps=4,
    max_completion_length=MAX_TOKENS,
    temperature=0.7,
    learning_rate=3e-5,
    bf16=torch.cuda.is_available(),
    activation_checkpointing=False,
    logging_steps=1,
    save_strategy="no",
    report_to="none",
)
trainer = GRPOTrainer(MODEL, [move_quality, has_move_line], config, train_dataset=dataset)
trainer.train()
trainer.save_model()

steps = [step for step in trainer.state.log_history if "reward" in step]
for name, part in (("first", steps[: (STEPS + 1) // 2]), ("second", steps[STEPS // 2 :])):
    legal = np.mean([step["legal"] for step in part])
    quality = np.mean([step["rewards/move_quality/mean"] for step in part])
    print(f"In the {name} half, {legal:.0%} of replies were legal. Mean quality: {quality:.2f}.")
