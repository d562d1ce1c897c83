"""The one grammar of typed moves, for people, saved games and language models.

    move    = command | [verb] [card] [[from] pile] [(on | to) target]
    command = "turn the stock" | "concede" | an action of the game's own
    target  = pile | the card that it ends in | both

Every word must be understood, and must be true of the move. Otherwise the move is refused.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from solitaire_env.core.cards import SUIT_NAMES, card_text, cards_among, words_of
from solitaire_env.core.view import Pile, PileMove

TURN = "turn the stock"
CONCEDE = "concede"

Position = TypeVar("Position")

_VERBS = {"MOVE", "P", "PLACE", "PLAY", "PUT", "REMOVE", "SEND"}
_FILLERS = {"A", "AN", "CARD", "IT", "ITS", "OF", "THE", "TOP"}
_TOWARDS = {"INTO", "ON", "ONTO", "TO"}
_LINKS = {"AND", "IN", "WITH"}  # these lead to the target only where none of _TOWARDS does
_SUITS = {word.upper() for name in SUIT_NAMES for word in (name, name.removesuffix("s"))}
_ONLY_TARGETS = {"DISCARD", "DOWN", "HOME", "UP", *_SUITS}
_EMPTY = {"EMPTY", "SPACE"}
_ALIASES = {"column": "col down tableau", "foundation": "f home up"}
_TURNING = {"D", "DEAL", "DRAW", "FLIP", "NEXT", "STOCK", "T", "TURN"}
_TURNING_FILLERS = {"CARDS", "FROM", "NEW", "OVER", "PILE", "TAKE"}

_ARROW = re.compile("(?<![-=])[-=]+>|\u2192")
_NUMBERED = re.compile(r"\b(col|column|pile|place|slot)\.? ?#?(?=[0-9]+\b)", re.IGNORECASE)
_ANY_OF_A_SUIT = re.compile(r"\ba (?=(?:club|diamond|heart|spade)\b)")  # and not its ace
_ONTO_WASTE = re.compile(r" (?:ON|ONTO|TO) WASTE(?: PILE)?$")


class _Phrase(NamedTuple):
    """The card, the source and the possible targets that a typed move names."""

    card: int | None
    source: Pile | None
    targets: list[Pile]


@dataclass(frozen=True)
class Grammar(Generic[Position]):
    """Reads the typed moves of one game.

    Attributes:
        piles: The piles of a position.
        moves: Its legal moves of cards.
        describe: A legal action in words.
        action_for: Given a card that has no legal move to any of some piles, the action that was
            likeliest meant. If there is none, it raises a ValueError with the rule.
        commands: The actions that name no card, by their words, such as `TURN` and `CONCEDE`.
        forms: How a move is written, to follow "a move is".
        offered_to: In a game with a pile of the kind "offer", whose card need not be named, the
            kind of pile that this card goes to unless another is named.
    """

    piles: Callable[[Position], list[Pile]]
    moves: Callable[[Position], list[PileMove]]
    describe: Callable[[Position, int], str]
    action_for: Callable[[Position, int, list[Pile]], int]
    commands: Mapping[str, int]
    forms: str
    offered_to: str = ""

    def parse(self, position: Position, text: str) -> int:
        """The action that typed text means, legal or not. ValueError if it means none."""
        words, shift = _words_and_shift(text)
        if not shift and (action := self._command(words)) is not None:
            return action
        piles = self.piles(position)
        moves = self.moves(position)
        phrase = self._phrase(words, piles)
        targets = {pile.name: pile for pile in phrase.targets}
        cards = phrase.source.cards if phrase.source else range(52)
        matches = [
            move
            for move in moves
            if move.card in cards and phrase.card in (None, move.card) and move.target in targets
        ]
        if phrase.card is None and phrase.source and not {"FROM", *_TOWARDS} & {*words}:
            # A pile alone may be meant as a target.
            into = [move for move in moves if move.target == phrase.source.name]
            if into and len(targets) == len(piles) - 1:
                raise ValueError(f"say which: {self._listed(position, matches + into)}")
        if not matches:
            return self._illegal_action(position, phrase, moves)
        move = matches[0]
        is_vague = phrase.card is None and _is_buried(move, phrase.source, targets[move.target])
        if is_vague or len({each.action for each in matches}) > 1:
            raise ValueError(f"say which: {self._listed(position, matches)}")
        if shift and shift != _words_and_shift(self.describe(position, move.action))[1]:
            raise ValueError(f"that move is {self._listed(position, matches)}")
        return move.action

    def _command(self, words: list[str]) -> int | None:
        """The action of words that name no card, if they are a command's."""
        said = [word for word in words if word not in _FILLERS]
        own = {action: words_of(command) for command, action in self.commands.items()}
        matches = [action for action in own if own[action] == words]
        if not matches:  # a command may be shortened, but keeps its first word
            matches = [each for each in own if own[each][0] in said and {*said} <= {*own[each]}]
        if len(matches) == 1:
            return matches[0]
        turning = {*_ONTO_WASTE.sub("", " ".join(said)).split()} - _TURNING_FILLERS
        if said in (["RESIGN"], ["GIVE", "UP"]):
            command = CONCEDE
        elif turning and turning <= _TURNING:
            command = TURN
        else:
            return None
        if command not in self.commands:
            raise self._unreadable()
        return self.commands[command]

    def _phrase(self, words: list[str], piles: list[Pile]) -> _Phrase:
        known = {word for pile in piles for word in _words_for(pile)} | _EMPTY
        loose, origin, target = self._clauses(words, known)
        cards = cards_among(loose)
        card = cards[0] if cards else None
        others = cards[1:]
        if len(others) > 1 or (others and target):
            raise self._unreadable()
        target += [card_text(other) for other in others]
        if card is None and self.offered_to:
            card = next(pile.cards[-1] for pile in piles if pile.kind == "offer")
        home = next((pile for pile in piles if card in pile.cards), None)

        # With nothing to say which it is, a pile is the card's source if the card lies there.
        place = [word for word in loose if not cards_among([word])]
        alike = [pile for pile in _named(place, piles) if home and pile.kind == home.kind]
        if card is None or alike == [home] or _TOWARDS.intersection(words):
            origin += place
        else:
            target += place
        if self.offered_to and all(word.isdecimal() or cards_among([word]) for word in target):
            target.append(self.offered_to.upper())

        sources = self._piles_called(origin, piles)
        if card is None:
            if len(sources) != 1 and (origin or not _SUITS.intersection(target)):
                raise self._unreadable()
            home = sources[0] if origin else None
        elif home and home not in sources:
            raise ValueError(f"{card_text(card)} is in {home.called}, not in {sources[0].called}")
        targets = [pile for pile in self._piles_called(target, piles) if pile != home]
        if home and not targets:
            raise ValueError(f"a card cannot move from {home.called} to {home.called}")
        return _Phrase(card, home, targets)

    def _clauses(self, words: list[str], known: set[str]) -> tuple[list[str], list[str], list[str]]:
        """The words before any preposition, those of the source, and those of the target."""
        words = [word for word in words if word in known or word not in _FILLERS]
        if not {*words} - _TOWARDS - _LINKS - {"FROM"}:
            raise self._unreadable()
        is_name = words[0] in known and "".join(words[1:2]).isdecimal()  # as in "place 19"
        has_verb = words[0] in _VERBS and not is_name
        towards = _TOWARDS if _TOWARDS.intersection(words) else _LINKS
        loose: list[str] = []
        origin: list[str] = []
        target: list[str] = []
        clause = loose
        for word in words[1:] if has_verb else words:
            if word == "FROM" or word in towards:
                clause = origin if word == "FROM" else target
            elif word in _LINKS:
                continue
            elif not (word in known or word.isdecimal() or cards_among([word])):
                raise self._unreadable()
            elif clause is loose and word in _ONLY_TARGETS:
                if has_verb and word == "DISCARD":  # a second verb
                    raise self._unreadable()
                target.append(word)
            else:
                clause.append(word)
        if cards_among(origin) or (clause is not loose and not clause):
            raise self._unreadable()
        return loose, origin, target

    def _piles_called(self, words: list[str], piles: list[Pile]) -> list[Pile]:
        """The piles that have all these names and end in these cards. ValueError if none does."""
        cards = cards_among(words)
        names = [word for word in words if not cards_among([word])]
        if names and all(word.isdecimal() for word in names):  # a pile's number, or a rank?
            raise self._unreadable()
        if not (named := _named(names, piles)):
            raise ValueError(_no_such_pile(names, piles))
        found = [pile for pile in named if {*cards} <= {*(pile.rests_on or pile.cards[-1:])}]
        if not found:
            base = " and ".join(map(card_text, cards))
            if len(kinds := {pile.kind for pile in named}) == 1 and named[0].rests_on:
                raise ValueError(f"no such {kinds.pop()} rests on {base}")
            several = "any such pile" if names else "a pile"
            where = named[0].called if len(named) == 1 else several
            raise ValueError(f"{base} is not the exposed card of {where}")
        return found

    def _illegal_action(self, position: Position, phrase: _Phrase, moves: list[PileMove]) -> int:
        """The action that an illegal move stands for. ValueError if that action is a legal move."""
        card, source, targets = phrase
        if card is None:
            if source is None:
                raise ValueError(f"no card can go to {targets[0].called}")
            if not source.cards:
                raise ValueError(f"{source.called} is {'face down' if source.height else 'empty'}")
            card = source.cards[-1]
        action = self.action_for(position, card, targets)
        if taken := [move for move in moves if move.action == action]:
            raise ValueError(
                f"{card_text(card)} cannot go there: the rules take {self._listed(position, taken)}"
            )
        return action

    def _listed(self, position: Position, moves: list[PileMove]) -> str:
        actions = sorted({move.action for move in moves})
        return " or ".join(f'"{self.describe(position, action)}"' for action in actions)

    def _unreadable(self) -> ValueError:
        return ValueError(f"a move is {self.forms}, with no other words")


def _words_and_shift(text: str) -> tuple[list[str], list[str]]:
    """The words of a move, and from "shifting" on, those of what it moves out of the way."""
    text = _NUMBERED.sub(r"\1 ", _ARROW.sub(" to ", text.strip().rstrip(".!")))
    words = words_of(_ANY_OF_A_SUIT.sub("any ", text))
    end = words.index("SHIFTING") if "SHIFTING" in words else len(words)
    return words[:end], words[end:]


def _words_for(pile: Pile) -> set[str]:
    names = f"{pile.name} {pile.aliases} {_ALIASES.get(pile.kind, '')} pile".upper().split()
    singular = {name.removesuffix("S") for name in names if not name.isdecimal()}
    words = {*names, *singular, *(f"{name}S" for name in singular if len(name) > 2)}
    return words if pile.height else words | _EMPTY


def _named(words: list[str], piles: list[Pile]) -> list[Pile]:
    return [pile for pile in piles if {*words} <= _words_for(pile)]


def _no_such_pile(words: list[str], piles: list[Pile]) -> str:
    if _named([word for word in words if word not in _EMPTY], piles):
        return "no such pile is empty"
    alike = _named([word for word in words if not word.isdecimal()], piles)
    numbers = [pile.name.split()[-1] for pile in alike if pile.name[-1].isdigit()]
    if numbers and len({pile.kind for pile in alike}) == 1 and sum(map(str.isdecimal, words)) == 1:
        return f"{alike[0].kind}s are numbered {numbers[0]} to {numbers[-1]}"
    return "a move has one source and one target, and those words name no single pile"


def _is_buried(move: PileMove, source: Pile | None, target: Pile) -> bool:
    """Whether it takes a covered card to another kind of pile, which "column 3 up" may not mean."""
    return source is not None and move.card != source.cards[-1] and source.kind != target.kind
