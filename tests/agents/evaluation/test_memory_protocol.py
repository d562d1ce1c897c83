"""The games in which `visible` is a test of memory: all that `tokens` knows was once in sight."""

import re

import numpy as np
import pytest

from helpers import ALL_GAMES, ROOT
from solitaire_env import FIRST_TRAINING_DEAL, Simulator, load_game


def cards_never_in_sight(game, skip_forced):
    """For each of some random games, how many cards `tokens` came to know and `visible` hid."""
    deals = range(FIRST_TRAINING_DEAL, FIRST_TRAINING_DEAL + 200)
    sim = Simulator(game, deals=deals, skip_forced=skip_forced)
    rng = np.random.default_rng(0)
    seen, unexplained = np.zeros((2, len(sim), 52), bool)

    def known(obs):
        return sim.game.encodings[obs].split(sim.observe(obs))["cards"][:, :, 0] > 0

    while not sim.done.all():
        seen |= known("visible")
        unexplained |= known("tokens") & ~seen & ~sim.done[:, None]
        sim.step((sim.masks() * rng.uniform(0.1, 1, sim.masks().shape)).argmax(axis=1))
    return unexplained.sum(axis=1)


@pytest.mark.parametrize("game", ALL_GAMES)
def test_the_protocol_names_the_games_in_which_every_known_card_was_in_sight(game):
    page = (ROOT / "docs/benchmark.md").read_text("utf-8")
    [listed] = re.findall(r"^\| Memory \|.*? in (.*?)\.", page, re.MULTILINE)
    named = load_game(game).title in listed
    assert named == (not cards_never_in_sight(game, skip_forced=False).any())


def test_skipping_forced_moves_hides_known_cards():
    assert cards_never_in_sight("pyramid", skip_forced=True).mean() > 1
