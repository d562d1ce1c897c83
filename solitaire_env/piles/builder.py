"""`PileGame`, with which an author builds a game of piles."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from inspect import cleandoc, signature
from types import FunctionType, SimpleNamespace
from typing import Any, Literal

from solitaire_env.core.cards import SUIT_NAMES, cards_among, words_of
from solitaire_env.core.game import MAX_ACTIONS, MAX_STEPS, DealFormat, Game
from solitaire_env.piles.compiled import Engine
from solitaire_env.piles.design import (
    MAX_KEYWORDS,
    MAX_PILES,
    STOCK,
    Action,
    Design,
    Function,
    Move,
    Pile,
)
from solitaire_env.piles.encodings import bit_encodings, cards_encoding, hidden_part, tokens_of
from solitaire_env.piles.facts import facts_of
from solitaire_env.piles.features import features_and_moves
from solitaire_env.piles.notation import PileNotation
from solitaire_env.piles.notebooks import with_own_globals
from solitaire_env.piles.packed import POSITION
from solitaire_env.piles.picture import lay_out
from solitaire_env.piles.plain import Table, draw, height, turn_over
from solitaire_env.piles.pruning import afterstate_key, always, pruning_part
from solitaire_env.piles.translator import Translator
from solitaire_env.utils.errors import check_choice, check_integer

Piles = int | Iterable[int]
Functions = Function | Sequence[Function]

_TAKEN_NAMES = ("stock", "redeals", "score", "seen in the stock")  # labels in the table's text
_UNPROVED = (
    "Losses rest on the game's hints, which are not proved,"
    " wherever the search without them ran out of budget."
)


class PileGame:
    """A game that is being defined. Add its piles and its moves, and then `build` it.

    Piles are dealt, and actions are numbered, in the order that they are added. The cards that are
    left over form the face-down pile `STOCK`.

    Args:
        name: The short name that commands take.
        title: The name for people.
        rules: The rules for people, a line for each. `{draw}` stands for that keyword's value.

    Examples:
        >>> from solitaire_env.piles import PileGame, height, rank
        >>> game = PileGame("ladder", "Ladder", "Play each card on one that is no higher.")
        >>> columns = game.piles("column", 13, cards=4)
        >>> ladder = game.pile("ladder")
        >>> game.move(columns, ladder, fits=lambda card, top: rank(card) >= rank(top))
        >>> game.build(score=lambda table: height(table, ladder), wins_at=10).actions
        14
    """

    def __init__(self, name: str, title: str, rules: str) -> None:
        self._name = name
        self._title = title
        self._rules = cleandoc(rules)
        self._piles = [Pile("", ""), Pile("stock", "stock")]
        self._moves: list[Move] = []
        self._actions: list[Action] = []
        self._keywords: dict[str, tuple[int, ...]] = {}

    def piles(
        self,
        name: str,
        count: int,
        *,
        cards: int | Iterable[int] = 0,
        face_down: int | Iterable[int] = 0,
        starts: str = "",
        covered_by: Iterable[Iterable[int]] | None = None,
        runs: bool = False,
        suits: bool = False,
        discard: bool = False,
    ) -> tuple[int, ...]:
        """Add piles of one kind, which are dealt row by row from the left. Returns their numbers.

        Args:
            name: What people call one of them, such as "column".
            count: How many there are.
            cards: How many cards each is dealt: one number for all, or one for each.
            face_down: How many of those lie face down. One is turned as soon as it is exposed.
            starts: A card for each pile, such as "AC AD AH AS", that lies there before the deal.
            covered_by: For each pile, those of this kind that cover it, counted from 0. No card
                leaves a pile or goes on it until they are empty.
            runs: Any face-up card can move, with all that lie on it, and not just the top one.
            suits: There are four, and each takes only its suit: clubs, diamonds, hearts, spades.
            discard: No card ever leaves them, and only `fits` sees their top card. Searches then
                treat all orders of their cards as one.
        """
        self._check_name(name)
        first = len(self._piles)
        room = MAX_PILES - first + STOCK + 1
        check_integer(f"the number of {name} piles", count, 4 if suits else 1, 4 if suits else room)
        dealt = _number_for_each(f"cards of each {name}", cards, count)
        down = _number_for_each(f"face_down of each {name}", face_down, count)
        starting = cards_among(words_of(starts))
        if starts and (len(starting) != count or any(down)):
            raise ValueError(f"starts must name a card for each {name}, and none can be face down")
        covering = _checked_covering(
            name, [()] * count if covered_by is None else covered_by, count
        )
        for index in range(count):
            if down[index] > dealt[index]:
                raise ValueError(f"a {name} has {dealt[index]} cards, so fewer must be face down")
            numbered = f"{name} {index + 1}" if count > 1 else name
            exposed = bool(dealt[index]) and not any(dealt[other] for other in covering[index])
            pile = Pile(
                name=f"{SUIT_NAMES[index]} {name}" if suits else numbered,
                kind=name,
                cards=dealt[index],
                face_down=min(down[index], dealt[index] - exposed),
                starts=starting[index] if starts else None,
                covered_by=tuple(first + other for other in covering[index]),
                runs=runs,
                discard=discard,
                suit=index if suits else None,
            )
            self._piles.append(pile)
        return tuple(range(first, first + count))

    def pile(self, name: str, **options: Any) -> int:
        """Add one pile, with the options of `piles`. Returns its number."""
        return self.piles(name, 1, **options)[0]

    def keyword(self, name: str, *values: int) -> int:
        """Add a keyword with its values, the default first. Returns what `chosen` takes.

        The values are integers from 0 to 255, or `True` and `False`.
        """
        if len(self._keywords) == MAX_KEYWORDS or name in self._keywords:
            raise ValueError(f"a game has at most {MAX_KEYWORDS} keywords, each with its own name")
        if not values or not all(isinstance(value, int) and 0 <= value <= 255 for value in values):
            raise ValueError(f"the values of {name} must be integers from 0 to 255, or booleans")
        self._keywords[name] = values
        return len(self._keywords) - 1

    def move(
        self,
        source: Piles,
        target: Piles,
        *,
        each: Literal["source", "target", "card", "pair"] = "source",
        fits: Function | None = None,
        rules: Functions = (),
        effect: Function | None = None,
        safe: Function | bool = False,
        needless: Function | None = None,
    ) -> None:
        """Add the actions that move a card from one of the piles `source` to one of `target`.

        The docstring of `fits` and of each rule is what a player is told who breaks it.

        Args:
            source: A pile or several.
            target: A pile or several. Where an action leaves it open, the first that fits is taken.
            each: There is an action for each source, each target, each of the 52 cards, or each
                pair of a source and a target. Two piles are one pair, whichever way the card goes.
            fits: `fits(card, top)` says whether a card goes on a pile with that top card, which is
                `NO_CARD` if the pile is empty. By default, any does.
            rules: One function or several. `rule(table, card, target)` must be true as well.
            effect: `effect(table, card, target)` moves the cards, if more moves than this card.
            safe: A hint for the solver alone. `safe(table, card, target)` says that making this
                move at once spoils no win, so that it need try no other. `True` means always.
            needless: Another hint. `needless(table, card, target)` says that any position that
                can be won can be won by a move for which this is false.
        """
        check_choice("each", each, ("source", "target", "card", "pair"))
        sources = self._checked_piles("source", source)
        targets = self._checked_piles("target", target)
        for pile in sources:
            if self._piles[pile].discard:
                raise ValueError(
                    f"no card leaves the {self._piles[pile].name}: it has discard=True"
                )
        _check_functions(fits, "card, top")
        is_safe = always if safe is True else safe or None
        _check_functions([is_safe, needless], "table, card, pile")
        move = Move(sources, targets, fits, _as_functions(rules), effect, "", is_safe, needless)
        routes = [(start, end) for end in targets for start in sources if start != end]
        if each == "card":
            self._add(move, [Action(move, tuple(routes), card) for card in range(52)])
            return
        groups: dict[tuple[int, ...], list[tuple[int, int]]] = {}
        for start, end in routes:
            pair = (min(start, end), max(start, end))
            key = {"source": (sources.index(start),), "target": (targets.index(end),), "pair": pair}
            groups.setdefault(key[each], []).append((start, end))
        self._add(move, [Action(move, tuple(groups[key])) for key in sorted(groups)])

    def turn(self, target: Piles, *, rules: Functions = (), effect: Function | None = None) -> None:
        """Add the action that turns a card of the stock onto each of the piles `target`.

        Args:
            target: A pile or several. If the stock runs out, the last ones get no card.
            rules: One function or several. `rule(table)` must be true.
            effect: `effect(table)` does the turning, with `draw` and `turn_over`. The rules alone
                then say when it is legal, whether the stock is empty or not.
        """
        targets = self._checked_piles("target", target)
        rules = _as_functions(rules)
        if effect is None:
            rules = (_stock_has_cards, *rules)
            effect = _drawing_onto(targets)
        move = Move((STOCK,), targets, None, rules, effect, "turn the stock")
        self._add(move, [Action(move)])

    def action(self, words: str, *, rules: Functions, effect: Function) -> None:
        """Add one action that names no card, such as "gather the columns". Its page has a button.

        Args:
            words: What people type for it.
            rules: One function or several. `rule(table)` must be true.
            effect: `effect(table)` moves the cards.
        """
        if not words_of(words):
            raise ValueError("an action needs words")
        move = Move((), (), None, _as_functions(rules), effect, words)
        self._add(move, [Action(move)])

    def build(
        self,
        *,
        score: Function,
        wins_at: int,
        progress: Function | None = None,
        status: Function | None = None,
        hopeless: Function | None = None,
        check: Function | None = None,
        longest: int = MAX_STEPS,
        deal_format: DealFormat | None = None,
        hints_proved: bool = False,
    ) -> Game:
        """The `Game`, for a module to hold as `GAME`. Nothing is compiled until it is played.

        Args:
            score: `score(table)` is the score so far, an integer.
            wins_at: The game is won at this score. It is lost when no action is legal.
            progress: `progress(table)` rises by 1 from the deal to a win, and the reward `progress`
                pays each rise. By default it is the score over `wins_at`.
            status: `status(table)` is more text to show beside the score. It is never compiled.
            hopeless: A hint for the solver alone. `hopeless(table)` says that no play can win.
            check: `check(table)` raises a ValueError, which says why, for a typed table that no
                game can reach. It is never compiled.
            longest: The most actions that one game can take, at most 200.
            deal_format: See `DealFormat`.
            hints_proved: You have proved `safe`, `needless` and `hopeless`, so the solver trusts
                them. Otherwise it searches again without them wherever they find no win, and
                raises an error that names a wrong one.
        """
        _check_functions([score, progress, status, hopeless, check], "table")
        if not self._actions:
            raise ValueError(f"{self._title} has no moves")
        starts = [pile.starts for pile in self._piles if pile.starts is not None]
        stock = 52 - len(starts) - sum(pile.cards for pile in self._piles)
        if stock < 0 or len({*starts}) < len(starts):
            fault = f"deals {52 - stock} cards" if stock < 0 else "starts two piles with one card"
            raise ValueError(f"{self._title} {fault}, and has only one deck")
        piles = self._piles.copy()
        piles[STOCK] = replace(piles[STOCK], cards=stock, face_down=stock)
        functions = [f for move in self._moves for f in (*move.rules, move.effect)]
        translate = Translator()
        for function in filter(None, [*functions, score, progress]):
            translate(function)
        design = Design(
            title=self._title,
            rules=self._rules,
            piles=tuple(piles),
            moves=tuple(self._moves),
            actions=tuple(self._actions),
            keywords=dict(self._keywords),
            score=score,
            wins_at=check_integer("wins_at", wins_at, 1, 10**6),
            progress=progress,
            status=status,
            hopeless=hopeless,
            refills=turn_over in translate.used,
            check=check,
        )
        _check_action_count(design)
        if not isinstance(hints_proved, bool):
            raise TypeError(f"hints_proved must be True or False, not {hints_proved!r}")
        return _assembled(self._name, with_own_globals(design), longest, deal_format, hints_proved)

    def _check_name(self, name: str) -> None:
        if not isinstance(name, str) or not name.replace(" ", "").isalpha():
            raise ValueError(f"a pile's name must be letters and spaces, not {name!r}")
        if name.lower() in [*_TAKEN_NAMES, *(pile.kind.lower() for pile in self._piles)]:
            raise ValueError(f"the name {name!r} is taken: give these piles another")

    def _checked_piles(self, name: str, given: Piles) -> tuple[int, ...]:
        piles = tuple(given) if isinstance(given, Iterable) else (given,)
        if not piles or any(pile not in range(STOCK + 1, len(self._piles)) for pile in piles):
            raise ValueError(
                f"{name} must be piles that `pile` or `piles` returned, not {given!r}."
                " Join several as in (*COLUMNS, WASTE). Only `turn` takes from the stock"
            )
        return tuple(dict.fromkeys(piles))

    def _add(self, move: Move, actions: list[Action]) -> None:
        _check_functions([*move.rules, move.effect], "table" if move.words else "table, card, pile")
        if not actions:
            raise ValueError("a move must go from one pile to another")
        self._moves.append(move)
        self._actions += actions


def _stock_has_cards(table: Table) -> bool:
    """The stock is empty."""
    return height(table, STOCK) > 0


def _drawing_onto(piles: tuple[int, ...]) -> Function:
    def draw_onto_each(table: Table) -> None:
        for pile in piles:
            if height(table, STOCK):
                draw(table, pile)

    return draw_onto_each


def _assembled(
    name: str, design: Design, longest: int, deal_format: DealFormat | None, hints_proved: bool
) -> Game:
    engine = Engine(design)
    features, moves = features_and_moves(engine)
    onehot, revealed = bit_encodings(design)
    turning = [n for n, action in enumerate(design.actions) if STOCK in action.move.sources]
    afterstates = SimpleNamespace(
        begin=engine.begin, reveal=engine.reveal, key=afterstate_key(design)
    )
    pruning = pruning_part(design, hints_proved)
    return Game(
        name=name,
        title=design.title,
        position=POSITION,
        actions=design.action_count,
        longest=longest,
        rules=engine,
        encodings={
            "features": features,
            "moves": moves,
            "onehot": onehot,
            "cards": cards_encoding(design),
            "revealed": revealed,
            "facts": facts_of(design),
            **tokens_of(design),
        },
        notation=PileNotation(design),
        keywords=design.keywords,
        discard=turning[0] if turning else None,
        layout=partial(lay_out, design),
        hidden=hidden_part(engine),
        afterstates=afterstates,
        pruning=pruning,
        deal_format=deal_format,
        verdict_caveat=_UNPROVED if pruning.unproved else "",
    )


def _number_for_each(name: str, given: int | Iterable[int], count: int) -> list[int]:
    numbers = list(given) if isinstance(given, Iterable) else [given] * count
    if len(numbers) != count:
        raise ValueError(f"the {name} must be one number or {count}, not {len(numbers)}")
    return [check_integer(f"the {name}", number, 0, 52) for number in numbers]


def _checked_covering(name: str, given: Iterable[Iterable[int]], count: int) -> list[list[int]]:
    what = f"a {name} in covered_by"
    covering = [[check_integer(what, other, 0, count - 1) for other in row] for row in given]
    if len(covering) != count:
        raise ValueError(f"covered_by must have {count} entries, not {len(covering)}")
    left = {*range(count)}
    while free := {index for index in left if left.isdisjoint(covering[index])}:
        left -= free
    if left:
        raise ValueError(f"covered_by runs in a circle, so {name} {min(left)} is never uncovered")
    return covering


def _as_functions(given: Functions) -> tuple[Function, ...]:
    return tuple(given) if isinstance(given, Sequence) else (given,)


def _check_functions(given: Any, parameters: str) -> None:
    for function in _as_functions(given):
        if function is None:
            continue
        if not isinstance(function, FunctionType):
            raise TypeError(f"{function!r} must be a plain function of ({parameters})")
        if len(signature(function).parameters) != len(parameters.split()):
            raise TypeError(f"{function.__name__} must take ({parameters})")


def _check_action_count(design: Design) -> None:
    if design.action_count > MAX_ACTIONS:
        shares = [design.actions_of(move).bit_count() for move in design.moves]
        conceding = "" if design.concede is None else ", and conceding is one more"
        raise ValueError(
            f"{design.title} has {design.action_count} actions, and the limit is {MAX_ACTIONS}."
            f" In order, its moves have {', '.join(map(str, shares))}{conceding}."
            " Another `each` may need fewer"
        )
