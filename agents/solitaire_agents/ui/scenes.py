"""A position's scene, and the piles that its cards and spaces make."""

from functools import lru_cache

from solitaire_env import State, load_game
from solitaire_env.authoring import Game
from solitaire_env.core.scene import CARD_HEIGHT, CARD_WIDTH, Card, Scene, Space
from solitaire_env.render.svg import scene_of

Place = tuple[int, int]
Pile = list[Card | Space]  # from its foot to its top


def shared_scene(state: State) -> Scene:
    """A state's scene, which is empty if its game has no layout. Callers must not change it."""
    return _kept_scene(load_game(state.game), state)


@lru_cache(maxsize=256)  # a whole game, as Undo returns to positions that were shown
def _kept_scene(game: Game, state: State) -> Scene:
    """The game is part of the key, since a notebook may define one anew under the same name."""
    return scene_of(state) or []


def place_of(item: Card | Space) -> Place:
    return int(item.x), int(item.y)


def piles_of(scene: Scene) -> dict[Place, Pile]:
    """The pile that each place of a scene is in."""
    piles: dict[Place, Pile] = {}
    pile: Pile = []
    for item in scene:
        if isinstance(item, Card | Space):
            if not (pile and isinstance(item, Card) and _lies_on(item, pile[-1])):
                pile = []
            pile.append(item)
            piles[place_of(item)] = pile
    return piles


def _lies_on(card: Card, under: Card | Space) -> bool:
    across = abs(card.x - under.x)
    down = abs(card.y - under.y)
    return (across == 0 and down < CARD_HEIGHT) or (down == 0 and across < CARD_WIDTH)
