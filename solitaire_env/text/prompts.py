"""What a language model is told: the rules in play, the table, and the request for a move."""

from solitaire_env.core.game import MAX_NO_ACTIONS, Game, Variant
from solitaire_env.kernels import Record

_CARDS = "A card is written as its rank (A, 2 to 9, T, J, Q, K) and its suit (C, D, H, S)."
_REQUEST = 'Choose one move. End your reply with a line of the form "Move: ..."'


def rules_in_words(game: Game, variant: Variant) -> str:
    """The rules in play, a line for each. A notation with no `rules` gives its `RULES`."""
    if callable(rules := getattr(game.notation, "rules", None)):  # a module may have that name
        return str(rules(variant))
    if str(variant):
        return f"{game.notation.RULES}\nIn play: {variant}."
    return game.notation.RULES


def introduction(game: Game, variant: Variant) -> str:
    """The rules in play and how to read the table. It opens a game's first prompt."""
    return _paragraphs(
        f"You are playing the solitaire game {game.title}. Try to win.",
        rules_in_words(game, variant),
        f"{_CARDS}\n{getattr(game.notation, 'LEGEND', '')}".strip(),
        f"If {MAX_NO_ACTIONS} replies in a row give no legal move, you lose.",
    )


def question(game: Game, position: Record, listed: list[int], refusal: str = "") -> str:
    """One turn's prompt: any refusal, the table, the request for a move, and the `listed` moves."""
    moves = "".join(f"\n{game.notation.describe(position, action)}" for action in listed)
    return _paragraphs(
        f"Your last reply was refused, and nothing moved: {refusal}." if refusal else "",
        f"The table:\n{game.notation.show(position)}",
        _REQUEST,
        f"Legal moves:{moves}" if moves else "",
    )


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
