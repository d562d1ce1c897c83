"""The settings of the value learner."""

from solitaire_agents.networks.value_network import BLOCK
from solitaire_agents.players.endgame import MAX_ENDGAME
from solitaire_agents.players.value import MAX_SEARCH
from solitaire_agents.runs.settings import EVERY_RUN, LONGEST_RUN, Algorithm, Setting, Values
from solitaire_agents.shipped.catalogue import shipped_weights
from solitaire_env.authoring import Game

MAX_THREADS = 4

_SETTINGS = {
    **EVERY_RUN,
    "steps": Setting(20_000_000, "how many positions to train on", 1, LONGEST_RUN),
    "learning_rate": EVERY_RUN["learning_rate"]._replace(default=0.06),
    "obs": EVERY_RUN["obs"]._replace(default="cards", choices=("cards",)),
    "skip_forced": EVERY_RUN["skip_forced"]._replace(choices=(True,)),
    "reward": Setting("win", "what the value predicts", choices=("win", "score")),
    "may_discard": Setting(True, "false forbids it to discard a card that fits"),
    "lambda": Setting(0.3, "how far a target looks ahead", 0, 1),
    "facts": Setting("facts", "the encoding that the network reads"),
    "width": Setting(128, f"of the first layer, a multiple of {BLOCK}", BLOCK, 4096),
    "fine_tune": Setting(False, "start from the shipped `value` of the game's usual rules"),
    "search": Setting(256, "the most positions that it lists for a move", 1, MAX_SEARCH),
    "learning_search": Setting(256, "the same while it learns", 1, MAX_SEARCH),
    "guided": Setting(False, "while it learns, search the most promising positions first"),
    "endgame": Setting(0, "with so few cards hidden, its agent plays exactly", 0, MAX_ENDGAME),
    "top_score": Setting(52, "the highest score, when that is the reward", 1, 10**6),
    "threads": Setting(2, "they play the games, and change no result", 1, MAX_THREADS),
}


def _check(settings: Values, game: Game) -> None:
    for part in ("afterstates", "hidden.recall", "encodings.cards"):
        game.part(part, "the value learner")
    if not game.part(f"encodings.{settings['facts']}", "the value learner").facts:
        raise ValueError(f"facts must name an encoding of facts, unlike {settings['facts']!r}")
    if settings["width"] % BLOCK:
        raise ValueError(f"width must be a multiple of {BLOCK}, not {settings['width']}")
    if settings["fine_tune"]:
        shipped = shipped_weights("value", game.name)
        shape = {"facts": shipped.options["facts"], "width": shipped.arrays["facts"].shape[1]}
        for key, value in shape.items():
            if settings[key] != value:
                raise ValueError(f"fine_tune needs the shipped network's {key}, which is {value!r}")
    if not settings["may_discard"] and game.discard is None:
        raise ValueError(f"{game.title} has no card to discard, so leave may_discard as it is")


VALUE = Algorithm(_SETTINGS, _check)
