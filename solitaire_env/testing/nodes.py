"""The positions that `check_game` reaches, and the checks of what is seen and said of them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np

from solitaire_env.core.deals import deck_of
from solitaire_env.core.game import Game, Variant
from solitaire_env.core.scene import Move
from solitaire_env.core.view import TOKENS
from solitaire_env.engine import simulator_kernels
from solitaire_env.engine.observers import observer_of
from solitaire_env.engine.reading import field_at, read_fields
from solitaire_env.kernels import Array, Record
from solitaire_env.kernels.bits import members_of
from solitaire_env.text.decks import check_deck

_MARGIN, _UNTOUCHED = 4096, 0xA5  # bytes on both sides of a row, and what they hold
_AT_ONCE = 500  # positions


class ContractError(AssertionError):
    """A game breaks the `Game` contract. The message says how, and in which position."""


def fail(game: Game, variant: Variant, deal: int, where: str, fault: str) -> NoReturn:
    rules = f" with {variant}" if variant.changed else ""
    raise ContractError(f"{game.title}: {fault} (deal {deal}{rules}, {where})")


@dataclass(frozen=True)
class Node:
    """A position and the actions that led to it. Unlike a `State`, it takes nothing on trust."""

    game: Game
    variant: Variant
    deal: int
    array: Array  # `[1]`, of the position
    actions: tuple[int, ...] = ()
    previous: "Node | None" = None
    reward: float = 0.0  # of the last action

    @classmethod
    def opening(cls, game: Game, variant: Variant, deal: int) -> "Node":
        return cls(game, variant, deal, np.zeros(1, game.position)).replayed(deck_of(deal))

    @property
    def position(self) -> Record:
        return self.array[0]

    @property
    def legal(self) -> list[int]:
        return members_of(self.game.rules.legal(self.position))

    @property
    def outcome(self) -> tuple[bool, int]:
        """Whether it is won, and the score."""
        return bool(self.game.rules.won(self.position)), int(self.game.rules.score(self.position))

    def copy(self) -> "Node":
        return replace(self, array=self.array.take([0]))

    def after(self, action: int) -> "Node":
        array = self.array.take([0])
        reward = self.game.rules.play(array[0], action)
        return Node(
            self.game, self.variant, self.deal, array, (*self.actions, action), self, reward
        )

    def replayed(self, deck: Sequence[int], over: "Node | None" = None) -> "Node":
        """The same actions on another deck, which is dealt over zeros or over a used position."""
        array = np.zeros(1, self.game.position) if over is None else over.array.take([0])
        self.game.rules.start(array[0], np.array(deck, np.int8), self.variant.number)
        node = Node(self.game, self.variant, self.deal, array)
        for action in self.actions:
            if action not in node.legal:
                break
            node = node.after(action)
        return node

    def fail(self, fault: str) -> NoReturn:
        where = f"after the actions {list(self.actions)}" if self.actions else "as dealt"
        fail(self.game, self.variant, self.deal, where, fault)

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """Say in which position one of the game's functions raised."""
        try:
            yield
        except ContractError:
            raise
        except Exception as error:
            self.fail(f"one of its functions raised {error!r}")


def check_encodings(nodes: Sequence[Node], names: Iterable[str] | None = None) -> None:
    """Check these encodings, or all, in these positions."""
    encodings = nodes[0].game.encodings
    for name in encodings if names is None else names:
        for first in range(0, len(nodes), _AT_ONCE):
            part = nodes[first : first + _AT_ONCE]
            seen = observed(part, name)
            _check_space(part, name, seen)
            if encodings[name].facts:
                _check_facts(part, name, seen)
            if encodings[name].position is TOKENS:
                _check_tokens(part, name, seen)
            if name == "moves" and encodings[name].packed and "features" in encodings:
                _check_moves(part, seen, observed(part, "features"))


def observed(nodes: Sequence[Node], name: str) -> Array:
    """`[len(nodes), size]` observations, each with room around it in which an overrun shows."""
    game = nodes[0].game
    encoding = game.encodings[name]
    rows = np.zeros(len(nodes), simulator_kernels.row_type(game))
    for row, node in zip(rows, nodes, strict=True):
        row["position"] = node.position
    before = rows.tobytes()
    size = encoding.size * np.dtype(encoding.dtype).itemsize
    room = np.full((len(rows) + 2, 4 * size + _MARGIN), _UNTOUCHED, np.uint8)
    simulator_kernels.observe(0, len(rows), rows, observer_of(game, name), room[1:-1])
    seen: Array = room[1:-1, :size].copy().view(encoding.dtype)
    room[1:-1, :size] = _UNTOUCHED
    overrun = np.flatnonzero((room != _UNTOUCHED).any(axis=1))
    if len(overrun):
        node = nodes[np.clip(overrun[0] - 1, 0, len(nodes) - 1)]
        node.fail(f"obs={name!r} writes outside its row of {encoding.size} values")
    if rows.tobytes() != before:
        nodes[0].fail(f"obs={name!r} changes the position that it observes, here or later")
    return seen


def difference(one: Node, other: Node, names: Iterable[str] | None = None) -> str:
    """What tells two positions apart: the rules, or these encodings, or any. Empty if nothing."""
    if (one.actions, one.legal) != (other.actions, other.legal):
        return "the legal actions"
    if (one.outcome, one.reward) != (other.outcome, other.reward):
        return "the score or the reward"
    return seen_difference(one, other, one.game.encodings if names is None else names)


def seen_difference(one: Node, other: Node, names: Iterable[str]) -> str:
    for name in names:
        seen = observed([one, other], name)
        columns = np.flatnonzero(seen[0] != seen[1])
        if len(columns):
            return f"`{field_at(one.game.encodings[name], columns[0])}` of obs={name!r}"
    return ""


def _check_space(nodes: Sequence[Node], name: str, seen: Array) -> None:
    encoding = nodes[0].game.encodings[name]
    high = encoding.space().high
    outside = np.argwhere(~((seen >= 0) & (seen <= high)))
    if len(outside):
        row, column = outside[0]
        nodes[row].fail(
            f"obs={name!r} leaves its observation space: `{field_at(encoding, column)}` holds"
            f" {seen[row, column]}, outside 0 to {high[column]}"
        )


def _check_facts(nodes: Sequence[Node], name: str, seen: Array) -> None:
    list_facts = nodes[0].game.encodings[name].observe
    for node, row in zip(nodes, seen, strict=True):
        counted = list_facts(node.position, np.zeros_like(row))
        written = np.count_nonzero(row)
        if counted != written or not row[:written].all():
            node.fail(f"obs={name!r} counts {counted} facts, but its row is {row.tolist()}")


def _check_tokens(nodes: Sequence[Node], name: str, seen: Array) -> None:
    game = nodes[0].game
    fields = game.encodings[name].split(seen)
    cards_for: dict[bytes, bytes] = {}
    for i, (node, cards) in enumerate(zip(nodes, observed(nodes, "cards"), strict=True)):
        piles = fields["cards"][i, :, 0]
        _, heights, unseen, *_ = fields["piles"][i].T
        known = np.bincount(piles, minlength=len(heights))
        if known[0] != unseen.sum() or (known + unseen != heights)[1:].any():
            node.fail(f"the `piles` of obs={name!r} do not hold its `cards`")
        if np.flatnonzero(fields["actions"][i, :, 0]).tolist() != node.legal:
            node.fail(f"the `actions` of obs={name!r} are not the legal ones")
        hidden = members_of(game.part("hidden.cards", "tokens")(node.position))
        if piles[hidden].any():
            node.fail(f"obs={name!r} shows a hidden card")
        same = cards_for.setdefault(seen[i].tobytes(), cards.tobytes()) == cards.tobytes()
        if name == "tokens" and not (same and known[0] == len(hidden)):
            node.fail("obs='tokens' loses something that obs='cards' has")


def _check_moves(nodes: Sequence[Node], moves: Array, features: Array) -> None:
    game = nodes[0].game
    width = game.encodings["features"].action.size
    most = game.encodings["moves"].actions
    for node, packed, full in zip(nodes, moves, features, strict=True):
        blocks = full[: game.actions * width].reshape(game.actions, width)
        live = np.flatnonzero(blocks.any(axis=1))
        if len(live) > most:
            node.fail(f"{len(live)} actions are live, but its `most_live` is {most}")
        for action in {*node.legal, *live.tolist()}:
            if blocks[action, 0] != 1:
                node.fail(f"the block of action {action} in obs='features' does not start with 1")
        rows = np.zeros((most, width + 1), full.dtype)
        rows[: len(live)] = np.column_stack([blocks[live], live])
        expected = np.concatenate([rows.ravel(), full[game.actions * width :]])
        if not np.allclose(packed, expected, atol=1e-6):
            node.fail("obs='moves' does not hold the live blocks of obs='features'")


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


def check_words(node: Node) -> None:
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
