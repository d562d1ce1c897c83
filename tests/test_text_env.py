"""Games as prompts, and replies as moves."""

import pickle
from dataclasses import replace
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from helpers import EVERY_GAME, cases, every_game, random_game
from solitaire_env import NO_ACTION, SolitaireEnv, State, TextEnv, card_text, deck_of, load_game
from solitaire_env.kernels.bits import members_of
from solitaire_env.text.chat import introduction, move_in, rules_in_words

POSITIONS = {
    "golf": lambda: State.new("golf", deal=3),
    "klondike": lambda: State(
        "klondike", deck_of(24), cases("klondike_games.jsonl")[0]["actions"][:4]
    ),
    "pyramid": lambda: State.new("pyramid", deal=0),
    "play-or-discard": lambda: State.new("play-or-discard", deal=0),
    "scorpion": lambda: State.new("scorpion", deal=33),
}


def started(state, **options):
    env = TextEnv(SolitaireEnv(state.game, **state.variant), **options)
    return env, env.reset(options={"state": state})[0]


def reading(state, reply):
    """The move that was played, in words, or the refusal."""
    info = started(state)[0].step(reply)[4]
    assert (info["action"] == NO_ACTION) == bool(info["refusal"])
    return info["refusal"] or state.describe(info["action"])


@pytest.mark.filterwarnings("ignore:.*is different from the unwrapped version")
@pytest.mark.filterwarnings("error")
def test_it_passes_gymnasiums_checker():
    check_env(TextEnv(gym.make("solitaire/Golf-v0")), skip_render_check=True)


@every_game
def test_every_listed_move_is_read_however_it_is_dressed(game):
    dresses = ["{}", "**{}**", "1. {}", "I think {} is best.", "Let me see.\n\n**Move:** `{}`."]
    for deal in range(3):
        state = random_game(game, deal, moves=6 * deal + 1).before(-1)
        prompt = started(state)[1]
        assert str(state) in prompt
        for move in map(state.describe, state.legal):
            assert move in prompt.splitlines()
            for dress in dresses:
                assert reading(state, dress.format(move)) == move, dress
            assert reading(state, f"move: {move.lower()}") == move


@pytest.mark.parametrize(
    ("game", "reply", "move"),
    [
        ("golf", "jh", "JH on QC"),
        ("golf", "I'll play the jack of hearts, as it's a good card.", "JH on QC"),
        ("golf", "With QC on the waste, put J\u2665 onto Q\u2663!", "JH on QC"),
        ("golf", "Play KS from column 6 on the waste. That frees the QD.", "KS on QC"),
        ("golf", "KS looks right this turn.", "KS on QC"),
        ("golf", "JH -> QC", "JH on QC"),
        ("golf", "Nothing is worth it, so I draw a card.", "turn the stock"),
        ("golf", "Options:\n1. JH on QC\n2. KS on QC\n\nMove: KS on QC", "KS on QC"),
        ("golf", "Move: JH on QC\nNo, wait.\r\n### Final move:\r\nKS on QC\r\nDone.", "KS on QC"),
        ("golf", "Move: KS on QC\nAnother move: JH on QC", "KS on QC"),
        ("golf", "JH on QC loses. Move: KS on QC because JH on QC is worse", "KS on QC"),
        ("golf", '{"why": "not JH on QC", "move": "KS on QC"}', "KS on QC"),
        ("golf", "<think>JH on QC?\nMove: turn</think>KS on QC", "KS on QC"),
        ("golf", "JH on QC, or turn?</think>\\boxed{KS}", "KS on QC"),
        ("golf", "KS on QC. Yes: play the king of spades.", "KS on QC"),
        ("klondike", "As the 8S is free, 7H goes on 8S.", "7H on 8S"),
        ("klondike", "The ace of spades can go up, as a spade is needed.", "AS to its foundation"),
        ("klondike", "Move 10h from the stock onto jc", "TH on JC"),
        ("golf", "Move: KS on QC\n\nAfter that, the best move: turn the stock", "KS on QC"),
        ("golf", "Move: KS on QC.\n\n(If that fails, move: turn the stock)", "KS on QC"),
        ("golf", "JH on QC is weak.\n\u2705 Move: KS on QC\nGood luck!", "KS on QC"),
        ("golf", "JH on QC is weak.\nRecommended move: KS on QC", "KS on QC"),
        ("golf", "Move: JH on QC\nNo, wait.\nAnswer: Move: KS on QC", "KS on QC"),
        ("golf", "JH on QC is weak.\n(Move: KS on QC)", "KS on QC"),
        ("golf", "Move: <turn>", "turn the stock"),
        ("golf", "<answer>ks</answer>", "KS on QC"),
        ("pyramid", "Move: QC on JS and KS", "QC to slot 5"),
        ("pyramid", "5", "QC to slot 5"),
        ("pyramid", "2) Put it in slot 5, which opens slot 10", "QC to slot 5"),
        ("pyramid", "The QC is no use to me. The best play is to discard.", "discard QC"),
        ("pyramid", "I choose slot 5 over the discard pile.", "QC to slot 5"),
        ("play-or-discard", "I would play it.", "QC to slot 5"),
        ("scorpion", "Moving the 3D onto the 4D frees nothing, but I'll do it.", "3D on 4D"),
    ],
)
def test_replies_as_models_write_them(game, reply, move):
    assert reading(POSITIONS[game](), reply) == move


@pytest.mark.parametrize(
    ("game", "reply", "why"),
    [
        ("golf", "", "names no move"),
        ("golf", "What a nice deal! I'd like the next card from a friend.", "names no move"),
        ("golf", "<think>Surely JH on QC", "names no move"),
        ("golf", "JH on QC is good.\nMove: ...", "names no move"),
        ("golf", "JH on QC or KS on QC", "several"),
        ("golf", "JH or KS on QC", "several"),
        ("golf", "JH on QC. If that fails, move: turn the stock", "several"),
        ("golf", "JH on QC.\nAnother possible move: KS on QC", "several"),
        ("golf", "JH, KS", "several"),
        ("golf", "I could turn the stock, but **KS on QC** is best.", "several"),
        ("golf", "Move: JH on QC, then TS on JH", "several"),
        ("golf", "Play 8H on QC. It helps the KS.", "several"),
        ("golf", "8H is best. It helps the KS.", "several"),
        ("golf", "I play 8H.", "8H is not one rank above or below QC"),
        ("golf", "So JH on QD it is.", "the top of the waste is QC, not QD"),
        ("golf", "JH on QC " * 12_000, "at most 100,000 characters"),
        ("klondike", "I would put 7H on 8D here.", "one rank higher, the other colour"),
        ("klondike", "The 7H should go to its foundation.", "cannot go up yet"),
        ("klondike", "Do not give up!", "names no move"),
        ("pyramid", "The QC goes in slot 25, I think.", "slots are numbered 0 to 20"),
        ("pyramid", "It is on to the card.", "names no move"),
        ("pyramid", "Sorry, I can't play. I don't know what to play here.", "names no move"),
        ("pyramid", "Move: 25", "slots are numbered 0 to 20"),
        ("golf", "-" * 100_000, "names no move"),
        ("pyramid", "the", "names no move"),
        ("play-or-discard", "play, discard", "several"),
        ("play-or-discard", "I could play, but I could discard too.", "several"),
    ],
    ids=lambda value: value[:30],
)
def test_a_refusal_says_why(game, reply, why):
    assert why in reading(POSITIONS[game](), reply)


def test_a_game_in_text_is_the_same_game():
    env = TextEnv(gym.make("solitaire/Golf-v0", reward="score"))
    twin = gym.make("solitaire/Golf-v0", reward="score")
    env.reset(seed=5)
    twin.reset(seed=5)
    terminated = False
    while not terminated:
        state = twin.unwrapped.get_state()
        assert env.step("hmm")[1:4] == (0.0, False, False)  # refusals count only in a row
        prompt, *outcome, info = env.step(state.describe(state.legal[0]))
        _, *expected, twins_info = twin.step(state.legal[0])
        assert outcome == expected
        np.testing.assert_equal(info, twins_info | {"action": state.legal[0], "refusal": ""})
        terminated = outcome[1]
    assert prompt == f"The game is over.\n\n{twin.unwrapped.get_state()}"
    assert env.step("turn")[4]["refusal"] == "the game is over"


def test_five_refusals_in_a_row_lose_the_game():
    env, _ = started(POSITIONS["golf"]())
    steps = [env.step("8H") for _ in range(5)]
    assert [step[1:4] for step in steps] == [(0.0, False, False)] * 4 + [(0.0, True, False)]
    assert "refused, and nothing moved: 8H is not one rank" in steps[0][0]
    assert env.unwrapped.get_state().forfeited
    env.reset(options={"deal": 3})
    assert not pickle.loads(pickle.dumps(env)).step("8H")[2]


def test_only_the_first_prompt_has_the_rules_and_moves_can_be_left_out():
    state = POSITIONS["golf"]()
    env, first = started(state, legal_moves=False)
    later = env.step("JH")[0]
    rules = rules_in_words(load_game("golf"), state.variant)
    assert [rules in prompt for prompt in (first, later)] == [True, False]
    assert all('"Move: ..."' in prompt and "Legal" not in prompt for prompt in (first, later))
    assert "KS on QC" not in first


@pytest.mark.parametrize("name", EVERY_GAME)
def test_the_rules_are_those_in_play_and_speak_of_no_screen(name):
    game = load_game(name)
    usual = rules_in_words(game, game.variant())
    assert not any(word in usual.lower() for word in ("type", "click", "bracket", "dimmed", "="))
    for keyword, (_, *others) in game.keywords.items():
        assert all(rules_in_words(game, game.variant(**{keyword: v})) != usual for v in others)


@pytest.mark.parametrize("name", EVERY_GAME)
def test_no_prompt_depends_on_hidden_cards_or_the_deals_number(name):
    state = random_game(name, 123_456, moves=3)
    deck = np.array(state.deck)
    hidden = np.isin(deck, members_of(load_game(name).hidden.cards(state.position)))
    deck[hidden] = deck[hidden][::-1]
    twin = State(name, deck.tolist(), state.actions, steps=state.steps)
    assert started(state)[1] == started(twin)[1]
    for reply in map("play {}".format, map(card_text, deck[hidden][:4])):
        assert started(state)[0].step(reply)[0] == started(twin)[0].step(reply)[0]


def test_mistakes_of_the_caller_are_named():
    with pytest.raises(TypeError, match="one solitaire game"):
        TextEnv(gym.make("CartPole-v1"))
    env = TextEnv(gym.make("solitaire/Golf-v0"))
    with pytest.raises(gym.error.ResetNeeded):
        env.step("turn")
    env.reset(seed=0)
    with pytest.raises(TypeError, match="a reply as text, not 7"):
        env.step(7)


def test_a_users_game_needs_only_the_notation_that_it_has():
    def parse(position, text):
        return ["call: low", "call: high"].index(text)

    notation = SimpleNamespace(
        RULES="Call the next card.",
        describe=lambda position, action: f"call: {['low', 'high'][action]}",
        parse=parse,
        rules=np,  # a module that the notation's own file imported
    )
    assert move_in("It is a two, so I **CALL: HIGH**!", notation, None, [0, 1]) == 1
    with pytest.raises(ValueError, match="several"):
        move_in("call: low or call: high", notation, None, [0, 1])
    game = replace(load_game("klondike"), notation=notation)
    assert "Call the next card.\nIn play: draw=1." in introduction(game, game.variant(draw=1))


@pytest.mark.parametrize("moves", [["+1", "-1"], ["<", ">"], ["go_left", "take [3]"]])
def test_moves_that_are_written_with_signs_are_told_apart(moves):
    notation = SimpleNamespace(
        describe=lambda position, action: moves[action],
        parse=lambda position, text: moves.index(text),
    )
    assert [move_in(f"Move: {move}", notation, None, [0, 1]) for move in moves] == [0, 1]
    with pytest.raises(ValueError, match="names no move"):
        move_in("", notation, None, [0, 1])
