"""The names for users. Import them from `solitaire_env`, which loads this module on first use."""

from solitaire_env.contract.game import NO_ACTION, load_game
from solitaire_env.contract.registry import game_names, register
from solitaire_env.deck.cards import NO_CARD, card_number, card_text
from solitaire_env.deck.deals import FIRST_TRAINING_DEAL, deck_of
from solitaire_env.drawing.svg import state_svg
from solitaire_env.engine.afterstates import AfterstateRows
from solitaire_env.engine.simulator import Simulator
from solitaire_env.envs.single import SolitaireEnv
from solitaire_env.envs.text import TextEnv
from solitaire_env.envs.vector import SolitaireVectorEnv
from solitaire_env.envs.wrappers import MaskInObservation, VectorMaskInObservation
from solitaire_env.errors import IllegalMoveError, MissingExtraError
from solitaire_env.records import saving
from solitaire_env.records.decks import deck_text, parse_deck, read_deals
from solitaire_env.records.starts import load_suite
from solitaire_env.records.state import State
from solitaire_env.render import picture
from solitaire_env.solver import Solution, solve, solve_many

__all__ = [
    "FIRST_TRAINING_DEAL",
    "NO_ACTION",
    "NO_CARD",
    "AfterstateRows",
    "IllegalMoveError",
    "MaskInObservation",
    "MissingExtraError",
    "Simulator",
    "SolitaireEnv",
    "SolitaireVectorEnv",
    "Solution",
    "State",
    "TextEnv",
    "VectorMaskInObservation",
    "card_number",
    "card_text",
    "deck_of",
    "deck_text",
    "game_names",
    "load_game",
    "load_suite",
    "parse_deck",
    "picture",
    "read_deals",
    "register",
    "saving",
    "solve",
    "solve_many",
    "state_svg",
]
