"""Checks of what people read: notation, pictures and the format of deals."""

import json
from typing import Any

from solitaire_env.contract.scene import Move
from solitaire_env.deck.deals import deck_of
from solitaire_env.engine.recalling import field_at, read_fields
from solitaire_env.records.decks import check_deck
from solitaire_env.testing.nodes import Node, difference, observed


def shown(node: Node) -> dict[str, Any]:
    """All that people can be shown of a position, by the function that gives it."""
    game = node.game
    position = node.position
    legal = node.legal
    illegal = [action for action in range(game.actions) if legal and action not in legal]
    return {
        "notation.show": [game.notation.show(position)],
        "notation.describe": [game.notation.describe(position, action) for action in legal],
        "notation.refusal": [game.notation.refusal(position, action) for action in illegal],
        "layout": game.layout(position, (node.previous or node).position) if game.layout else [],
    }


def check(node: Node) -> None:
    game = node.game
    parts = shown(node)
    for item in parts.pop("layout"):
        if isinstance(item, Move) and not 0 <= item.action < game.actions:
            node.fail(f"its `layout` has a move for the unknown action {item.action}")
    for function, texts in {**parts, "notation.RULES": [game.notation.RULES]}.items():
        if not all(isinstance(text, str) and text for text in texts):
            node.fail(f"`{function}` gives no text")
    for action, text in zip(node.legal, parts["notation.describe"], strict=True):
        try:
            read: object = game.notation.parse(node.position, text)
        except ValueError as error:
            read = error
        if read != action:
            node.fail(
                f"its notation does not round-trip: action {action} is described as {text!r},"
                f" for which `parse` gives {read!r}"
            )
    if hasattr(game.notation, "read_table"):
        _check_table(node, *parts["notation.show"])
    if game.deal_format is not None:
        layout = json.loads(json.dumps(game.deal_format.write(deck_of(node.deal))))
        if difference(node, node.replayed(check_deck(game.deal_format.read(layout)))):
            node.fail("its `deal_format` does not read back the deal that it writes")


def _check_table(node: Node, table: str) -> None:
    game = node.game
    seen, given = read_fields(table, game, node.variant)
    wrong = given & (seen != observed([node], "cards")[0])
    if wrong.any():
        field = field_at(game.encodings["cards"], int(wrong.argmax()))
        node.fail(f"`notation.read_table` does not read back the `{field}` that `show` gives")
