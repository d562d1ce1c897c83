"""Text, pictures and windows."""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from xml.etree import ElementTree

import numpy as np
import pytest
from gymnasium.wrappers import RenderCollection

from helpers import every_game, make, make_vec, random_game
from solitaire_env import MissingExtraError, State, picture
from solitaire_env.authoring import Caption, Move, Space
from solitaire_env.core.game import load_game
from solitaire_env.core.scene import CARD_HEIGHT, CARD_WIDTH, HEIGHT, WIDTH, Card
from solitaire_env.render.svg import item_svg, scene_of


def test_text_reads_like_the_table():
    assert str(State.new("pyramid", deal=0).after(5).after(21)).splitlines()[-5:] == [
        "    [0]   [1]   [2]   [3]   [4]    QC",
        "  KC    TH    9C    TS    3C    JS    KS",
        "",
        "On offer: KD    Stock: 42",
        "Under it: 3H",
    ]
    assert str(State.new("scorpion", deal=0)).splitlines()[1:4] == [
        "##   ##   ##   ##   ##   ##   ##   ##",
        "4H   2D   JH   AC   5C   5H   KH   6S",
        "--   8H   5S   8S   QD   TC   4S   AS",
    ]


@every_game
def test_every_move_gives_a_new_frame_of_the_same_size(game):
    env = RenderCollection(make(game, render_mode="rgb_array"))
    env.reset(seed=0)
    while not env.step(env.unwrapped.sample_action())[2]:
        pass
    frames = env.render()
    assert {(frame.shape, frame.dtype) for frame in frames} == {
        ((HEIGHT, WIDTH, 3), np.dtype("u1"))
    }
    assert len({frame.tobytes() for frame in frames}) == len(frames)


def test_a_frame_is_red_green_and_blue_and_owns_its_pixels():
    frame = picture(State.new("pyramid", deal=0), "a caption")
    assert frame[0, 0].tolist() == [0x1D, 0x6B, 0x42]  # the felt
    assert frame[-1, -1].tolist() == [0x10, 0x30, 0x1F]  # the caption's band
    assert frame.flags.owndata and frame.flags.writeable


def test_frames_are_the_same_after_a_user_has_quit_pygame():
    state = State.new("pyramid", deal=0)
    before = picture(state, "a caption")
    import pygame

    pygame.quit()
    assert np.array_equal(picture(state, "a caption"), before)


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_vector_frames_are_the_single_ones(mode):
    envs, env = make_vec("scorpion", 2, render_mode=mode), make("scorpion", render_mode=mode)
    envs.reset(seed=[0, 1])
    env.reset(seed=1)
    assert np.array_equal(envs.render()[1], env.render())


def test_the_window_shows_the_frame():
    env, pictured = make("pyramid", render_mode="human"), make("pyramid", render_mode="rgb_array")
    env.reset(seed=0)
    pictured.reset(seed=0)
    import pygame

    shown = pygame.surfarray.array3d(env._renderer.window._window.get_surface())
    assert np.array_equal(shown.swapaxes(0, 1), pictured.render())
    env.close()


@every_game
def test_cards_stay_in_the_frame_and_the_last_move_is_marked(game):
    for deal in range(30):
        state = random_game(game, deal, moves=1 + deal)
        scene = load_game(game).layout(state.position, state.before(-1).position)
        cards = [item for item in scene if isinstance(item, Card)]
        assert all(c.x + CARD_WIDTH <= WIDTH and c.y + CARD_HEIGHT <= HEIGHT for c in cards)
        if game != "play-or-discard" and "concede" not in state.moves()[-1]:
            moved = sum(card.mark == "moved" for card in cards)
            assert moved >= 1 if game in ("klondike", "vegas") else moved == 1  # a run, or a draw


def test_the_longest_column_stays_legible():
    position = State.new("scorpion", deal=0).position
    position["top"], position["hidden"] = [51, *[52] * 7], 0
    position["under"] = [52, *range(51)]
    position["columns"] = [2**52 - 1, *[0] * 7]
    cards = [c for c in load_game("scorpion").layout(position, position) if isinstance(c, Card)]
    assert min(card.shown for card in cards) >= 11
    assert cards[-1].y + CARD_HEIGHT <= HEIGHT


@pytest.mark.parametrize("game", ["pyramid", "scorpion", "play-or-discard", "klondike", "golf"])
def test_every_legal_move_goes_from_one_place_on_the_table_to_another(game):
    for deal in range(20):
        state = random_game(game, deal, moves=deal)
        scene = scene_of(state)
        places = {(item.x, item.y) for item in scene if isinstance(item, Card | Space)}
        moves = [item for item in scene if isinstance(item, Move) and item.action in state.legal]
        assert {move.action for move in moves} == {*state.legal}
        assert all({move.source, move.target} <= places for move in moves)


def test_a_state_shows_as_svg_without_its_hidden_cards():
    state = State.new("scorpion", deal=0)
    swapped = State.new("scorpion", deck=(state.deck[1], state.deck[0], *state.deck[2:]))
    assert state._repr_svg_() == swapped._repr_svg_()
    uses = ElementTree.fromstring(state._repr_svg_()).iterfind(".//{*}use")
    assert sum(use.get("href") == "#figure-lattice" for use in uses) == 16


def test_a_layouts_words_stay_text():
    drawn = ElementTree.fromstring(item_svg(Caption(0, 0, "<script>&")))
    assert drawn.text == "<script>&"


def test_plain_pygame_is_refused_by_name(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame", module_from_spec(ModuleSpec("pygame", None)))
    monkeypatch.delitem(sys.modules, "solitaire_env.render.painter", raising=False)
    with pytest.raises(MissingExtraError, match="needs pygame-ce"):
        picture(State.new("pyramid", deal=0))
