"""What a drop must do, judged from where the cards lie before and after it."""

from helpers import random_game
from solitaire_agents.ui.scenes import piles_of, place_of
from solitaire_env import State
from solitaire_env.authoring import Card
from solitaire_env.render.svg import scene_of


def positions(game, deals=range(3)):
    """The opening, the middle and the last turn of some random games."""
    for deal in deals:
        end = random_game(game, deal)
        yield from (end.before(made) for made in (0, len(end.actions) // 2, -1))


def after(game, deal, *moves, **keywords):
    state = State.new(game, deal=deal, **keywords)
    for move in moves:
        state = state.after(state.parse(move))
    return state


def first_moves(game, deal, moves, **keywords):
    """The position after always playing the lowest action."""
    state = State.new(game, deal=deal, **keywords)
    while state.legal and len(state.actions) < moves:
        state = state.after(state.legal[0])
    return state


def items_of(state):
    """The front card or space at each place."""
    piles = piles_of(scene_of(state)).values()
    return {place_of(item): item for pile in piles for item in pile}


def where(state, wanted):
    """The place of a card, or of a space with this name."""
    for pile in piles_of(scene_of(state)).values():
        for item in pile:
            if (item.card if isinstance(item, Card) else item.name) == wanted:
                return place_of(item)
    raise LookupError(wanted)


def check_drop(state, source, target, action, note):
    """The card must now be in the pile that it was put on, or the note must say why it is not."""
    card = getattr(items_of(state)[source], "card", None)
    if card is None:  # the stock, which is turned
        return
    later = state.after(action)
    foot = place_of(piles_of(scene_of(state))[target][0])
    meant = piles_of(scene_of(later))[foot]
    if card not in [item.card for item in meant if isinstance(item, Card)]:
        # Play or Discard's forced moves can take a discard up again.
        discarded = state.game == "play-or-discard" and meant[0].name == "discard pile"
        assert note or (discarded and action == 0), (state, source, target)
