"""The defaults of a game that was made with the kit of piles and has no entry of its own."""

from solitaire_agents.games.entry import Entry
from solitaire_agents.players.baselines import AlwaysPlay
from solitaire_env.authoring import Game

PPO = {
    "steps": 1_500_000,
    "obs": "moves",
    "optimizer": "muon",
    "learning_rate": 5e-3,
    "batch_size": 1024,
    "gae_lambda": 0.85,
    "validations": 1,
    "validation_deals": 2000,
}
A2C = {"obs": "moves", "gae_lambda": 0.85}
VALUE = {
    "steps": 3_000_000,
    "width": 64,
    "guided": True,
    "learning_search": 32,
    "calibration_deals": 2000,
    "validations": 1,
    "validation_deals": 1000,
}


def general_entry(game: Game) -> Entry:
    return Entry(
        greedy=None if game.discard is None else AlwaysPlay,
        training={"ppo": PPO, "a2c": A2C, "value": VALUE},
    )
