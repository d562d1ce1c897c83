"""`check_game`, which holds a game to the `Game` contract, for its author's tests."""

from solitaire_env.testing.contract import check_game
from solitaire_env.testing.nodes import ContractError

__all__ = ["ContractError", "check_game"]
