"""The checks of hidden cards and afterstates: nothing that is shown depends on a hidden card."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from solitaire_env.core.deals import deck_of
from solitaire_env.core.scene import Card
from solitaire_env.core.view import LEGAL, MOVED
from solitaire_env.engine.afterstates import afterstate_encodings
from solitaire_env.kernels.bits import members_of
from solitaire_env.testing.nodes import (
    Node,
    check_encodings,
    difference,
    observed,
    seen_difference,
    shown,
)

_MOST_SHOWN = 4  # every order of the cards that an action shows is tried, so they must be few


def _hidden_cards(node: Node) -> list[int]:
    assert node.game.hidden is not None
    cards = members_of(node.game.hidden.cards(node.position))
    if cards and cards[-1] > 51:
        node.fail(f"`hidden.cards` holds {cards[-1]}, which is no card")
    return cards


def _twin_of(node: Node, rng: np.random.Generator) -> Node:
    """The same game, from a deck in which the cards that are still hidden have changed places."""
    deck = np.array(deck_of(node.deal))
    places = np.isin(deck, _hidden_cards(node))
    deck[places] = rng.permutation(deck[places])
    return node.replayed(deck.tolist())


def check_hidden(node: Node, rng: np.random.Generator) -> None:
    game = node.game
    twin = _twin_of(node, rng)
    honest = [name for name, encoding in game.encodings.items() if not encoding.sees_all_cards]
    if differs := difference(node, twin, honest):
        node.fail(f"it shows hidden cards: their order changes {differs}")
    ours = shown(node)
    theirs = shown(twin)
    cards = _hidden_cards(node)
    for function in ours:
        if ours[function] != theirs[function]:
            node.fail(f"it shows hidden cards: their order changes what `{function}` gives")
    if any(isinstance(item, Card) and item.card in cards for item in ours["layout"]):
        node.fail("it shows hidden cards: its `layout` has one face up")
    if _hidden_cards(twin) != cards:
        node.fail("`hidden.cards` depends on the order of those cards")
    if not hasattr(game.hidden, "lay"):
        return

    order = rng.permutation(cards).tolist()
    laid = _laid(node, order)
    if differs := difference(node, laid, honest):
        node.fail(f"`hidden.lay` changes {differs}")
    if laid.position != _laid(twin, order).position:
        node.fail("what `hidden.lay` does depends on where the cards lay before")
    if len(cards) > 1 and laid.position == _laid(node, order[1:] + order[:1]).position:
        node.fail("`hidden.lay` ignores the order that it is given")
    if hasattr(game.hidden, "order"):
        game.part("hidden.order", "check_game")(laid.position, listed := np.zeros(52, np.uint8))
        if listed[: len(order)].tolist() != order:
            node.fail("`hidden.order` does not give the order that `hidden.lay` was given")
    if hasattr(game.hidden, "recall"):
        _check_recall(laid, order, rng)


def _laid(node: Node, order: list[int]) -> Node:
    laid = node.copy()
    padded = np.array(order + [0] * (52 - len(order)), np.uint8)
    node.game.part("hidden.lay", "check_game")(laid.position, padded)
    return laid


def _check_recall(node: Node, order: list[int], rng: np.random.Generator) -> None:
    game = node.game
    rebuilt = node.copy()
    if "cards" not in game.encodings:
        node.fail("it has `hidden.recall`, but no encoding `cards` to recall from")
    seen = observed([node], "cards")[0]
    rebuilt.array[:] = np.zeros(1, game.position)
    if not game.part("hidden.recall", "check_game")(rebuilt.position, seen, node.variant.number):
        node.fail("`hidden.recall` refuses the observation of a position that play has reached")
    if _hidden_cards(rebuilt) != sorted(order):
        node.fail("`hidden.recall` gives other hidden cards")
    if not np.array_equal(observed([rebuilt], "cards")[0], seen):
        node.fail("`hidden.recall` gives a position with another observation")

    start = node
    rebuilt = _laid(rebuilt, order)
    while node.legal and len(node.actions) <= game.longest:
        if differs := difference(node, rebuilt, None if node is start else []):
            start.fail(f"after `hidden.recall`, sooner or later the game differs in {differs}")
        action = node.legal[rng.integers(len(node.legal))]
        node = node.after(action)
        rebuilt = rebuilt.after(action)
    if node is not start and (differs := difference(node, rebuilt, ["cards"])):
        start.fail(f"after `hidden.recall`, the game ends with a difference in {differs}")


def check_afterstates(nodes: Sequence[Node], rng: np.random.Generator) -> None:
    game = nodes[0].game
    key = game.part("afterstates.key", "check_game")
    names = afterstate_encodings(game)
    stopped = []
    futures = dict[int, object]()
    for node in nodes:
        twin = _twin_of(node, rng)
        for action in rng.permutation(node.legal)[:4].tolist():
            (after, due) = _begun(node, action)
            (other, other_due) = _begun(twin, action)
            if differs := seen_difference(after, other, names):
                after.fail(f"its afterstate shows hidden cards: their order changes {differs}")
            if due and "tokens" in names and observed([after], "tokens")[0, LEGAL:MOVED].any():
                after.fail("obs='tokens' has a legal action while a card is about to be shown")
            if (due, after.outcome) != (other_due, other.outcome):
                after.fail("`afterstates.begin` depends on the order of the hidden cards")
            if key(after.position) != key(other.position):
                after.fail("`afterstates.key` depends on the order of the hidden cards")
            future = due or (len(after.legal), after.outcome[0])
            if futures.setdefault(key(after.position), future) != future:
                after.fail("`afterstates.key` is also that of a position with another future")
            played = node.after(action)
            turned = len(_hidden_cards(after)) - len(_hidden_cards(played))
            if turned <= _MOST_SHOWN and not _can_become(after, due, played):
                after.fail("`afterstates.begin` and `reveal` do not lead where `rules.play` does")
            stopped.append(after)
    if stopped:
        check_encodings(stopped, names)


def _begun(node: Node, action: int) -> tuple[Node, bool]:
    after = replace(node.copy(), actions=(*node.actions, action))
    return after, bool(node.game.part("afterstates.begin", "check_game")(after.position, action))


def _can_become(after: Node, due: bool, played: Node) -> bool:
    """Whether showing the cards that `play` showed, in the right order, gives its position."""
    if not due:
        return _alike(after, played)
    reveal = after.game.part("afterstates.reveal", "check_game")
    for card in sorted({*_hidden_cards(after)} - {*_hidden_cards(played)}):
        revealed = after.copy()
        still_due = reveal(revealed.position, card)
        if card in _hidden_cards(revealed):
            after.fail("`afterstates.reveal` leaves its card hidden")
        if _can_become(revealed, still_due, played):
            return True
    return False


def _alike(one: Node, other: Node) -> bool:
    honest = [name for name, each in one.game.encodings.items() if not each.sees_all_cards]
    same_cards = _hidden_cards(one) == _hidden_cards(other)
    return same_cards and not difference(replace(one, reward=other.reward), other, honest)
