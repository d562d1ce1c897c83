"""Games as prompts, and replies as moves."""

import pickle
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from helpers import ALL_GAMES, EVERY_GAME, cases, random_game
from solitaire_env import NO_ACTION, SolitaireEnv, State, TextEnv, card_text, deck_of, load_game
from solitaire_env.kernels.bits import members_of
from solitaire_env.text.prompts import introduction, rules_in_words
from solitaire_env.text.replies import move_in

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


PLAIN = [
    "{}",
    "**{}**",
    "1. {}",
    "Let me see.\n\n**Move:** `{}`.",
    "Turning is safe.\nFinal answer: {}",
    "So: $\\boxed{{\\text{{{}}}}}$",
    "<think>Move: concede</think><answer>{}</answer>",
    '```json\n{{"why": "no need to turn", "move": "{}"}}\n```',
]
DOUBTFUL = [
    "I think {} is best.",
    "Move: {} or turn the stock",
    "Move: {}\nBackup move: turn the stock",
    "Move: {}, then discard",
]
WRONG = ["Do not play {}.", "Move: not {}", "<think>Move: {}", "Move: anything but {}"]


def phrasings(state, action):
    """A move as it is listed, and by the names of its card and its piles."""
    yield state.describe(action), True
    notation = load_game(state.game).notation
    piles = notation.piles(state.position)
    for move in (move for move in notation.moves(state.position) if move.action == action):
        card = card_text(move.card)
        [source] = [pile.called for pile in piles if move.card in pile.cards]
        [target] = [pile.called for pile in piles if pile.name == move.target]
        for text in (f"{card} to {target}", f"put {card} from {source} on {target}"):
            yield text, True
        yield from ((text, False) for text in (f"{source} to {target}", target))
        if "discard" not in move.target:  # a card alone is played
            yield from ((text, False) for text in (card, source))


def read(state, reply):
    with suppress(ValueError):
        return move_in(reply, load_game(state.game).notation, state.position, state.legal)
    return None


@pytest.mark.parametrize("game", ALL_GAMES)
def test_a_move_in_any_style_is_that_move_or_is_refused(game):
    for deal in range(12):
        state = random_game(game, deal, moves=4 * deal + 1).before(-1)
        listed = started(state)[1].splitlines()
        for action in state.legal:
            assert state.describe(action) in listed
            for text, is_plain in phrasings(state, action):
                if is_plain:
                    replies = [style.format(w) for style in PLAIN for w in (text, text.lower())]
                    assert {r: read(state, r) for r in replies} == dict.fromkeys(replies, action)
                    for style in DOUBTFUL:
                        assert read(state, style.format(text)) in (action, None), style
                    assert [read(state, style.format(text)) for style in WRONG] == [None] * 4
                else:
                    assert read(state, f"Move: {text}") in (action, None), (text, str(state))


@pytest.mark.parametrize("case", cases("replies.jsonl"), ids=lambda case: case["reply"][:30])
def test_recorded_replies_mean_what_they_say(case):
    state = State.new(case["game"], deal=case["deal"], **case["rules"])
    action = read(state, case["reply"])
    assert case["may_refuse"] if action is None else state.describe(action) == case["means"]


@pytest.mark.parametrize(
    ("game", "reply", "move"),
    [
        ("golf", "jh", "JH on QC"),
        ("golf", "Move: put J\u2665 onto Q\u2663!", "JH on QC"),
        ("golf", "Move: the jack of hearts", "JH on QC"),
        ("golf", "JH -> QC", "JH on QC"),
        ("golf", "Options:\n1. JH on QC\n2. KS on QC\n\nMove: KS on QC", "KS on QC"),
        ("golf", "Move: JH on QC\nNo, wait.\r\n### Final move:\r\nKS on QC\r\nDone.", "KS on QC"),
        ("golf", "Move: ks\nThe king leads on.\nMove: KS on QC", "KS on QC"),
        ("golf", "Let me weigh each move:\n1. JH on QC\n2. turn\n\nMove: KS on QC", "KS on QC"),
        ("golf", 'I must end with "Move: ...".\nMove: KS on QC', "KS on QC"),
        ("golf", "Given this, the best move is: KS on QC\n\nMove: KS on QC", "KS on QC"),
        ("golf", "JH on QC loses. Move: KS on QC because JH on QC is worse", "KS on QC"),
        ("golf", "JH on QC, or turn?</think>\\boxed{KS}", "KS on QC"),
        ("klondike", "Move 10h from the stock onto jc", "TH on JC"),
        ("golf", "JH on QC is weak.\n\u2705 Move: KS on QC\nGood luck!", "KS on QC"),
        ("golf", "JH on QC is weak.\nRecommended move: KS on QC", "KS on QC"),
        ("golf", "JH on QC is weak.\nAnswer: Move: KS on QC", "KS on QC"),
        ("golf", "JH on QC is weak.\n(Move: KS on QC)", "KS on QC"),
        ("golf", "Move: <turn>", "turn the stock"),
        ("pyramid", "Move: QC on JS and KS", "QC to slot 5"),
        ("pyramid", "5", "QC to slot 5"),
    ],
)
def test_replies_as_models_write_them(game, reply, move):
    assert reading(POSITIONS[game](), reply) == move


@pytest.mark.parametrize(
    ("game", "reply", "why"),
    [
        ("golf", "", "marks no move"),
        ("golf", "KS looks right this turn.", "marks no move"),
        ("golf", "JH on QC or KS on QC", "marks no move"),
        ("golf", "JH on QC. If that fails, move: turn the stock", "not clear which move"),
        ("golf", "\\boxed{KS on QC} rather than \\boxed{JH on QC}", "not clear which move"),
        ("golf", "Worst move: JH on QC", "not clear which move"),
        ("golf", "Move: " * 16_000, "a move is the card to play"),
        ("golf", "-" * 100_000, "marks no move"),
        ("golf", "<think>Surely JH on QC", "only reasoning"),
        ("golf", "JH on QC is good.\nMove: ...", "a move is the card to play"),
        ("golf", "Move: JH on QC, then TS on JH", "no other words"),
        ("golf", "Move: 8H", "8H is not one rank above or below QC"),
        ("golf", "Move: JH on QD", "QD is not the exposed card"),
        ("golf", "JH on QC " * 12_000, "at most 100,000 characters"),
        ("klondike", "Move: 7H to its foundation.", "cannot go up yet"),
        ("klondike", "Do not give up!", "marks no move"),
        ("pyramid", "Move: 25", "slots are numbered 0 to 20"),
        ("play-or-discard", "play, discard", "marks no move"),
    ],
    ids=lambda value: value[:30],
)
def test_a_refusal_says_why(game, reply, why):
    assert why in reading(POSITIONS[game](), reply)


@pytest.mark.parametrize(
    "first",
    [
        "Move: KS on QC",
        "Best move: KS",
        "Move: KS (it leads on)",
        "First move: KS (it leads on)",
        "Top move: KS on QC, which frees a queen",
    ],
)
@pytest.mark.parametrize("between", ["", "Alternative:", "Plan B", "Sinon :", "No, wait."])
def test_marks_that_disagree_are_refused_unless_the_last_is_final(first, between):
    state = POSITIONS["golf"]()
    for last in ("Move: {}", "Backup move: {}", "Answer: {}", "<move>{}</move>", '"move": "{}"'):
        assert read(state, f"{first}\n{between}\n{last.format('JH on QC')}") is None, last
    for last in (
        "Final answer: {}",
        "My final answer is: **{}**",
        "Final answer:\nMove: {}",
        "\\boxed{{{}}}",
        "Move: \\boxed{{{}}}",
        "<answer>{}</answer>",
        "<answer>Move: {}</answer>",
        '{{"final_answer": "{}"}}',
    ):
        reply = f"{first}\n{between}\n{last.format('JH on QC')}"
        assert read(state, reply) == state.parse("JH"), last
        assert read(state, f"{reply}\nMove: KS on QC") is None, last


def test_wrappers_inside_see_a_forfeit():
    inner = gym.wrappers.RecordEpisodeStatistics(gym.make("solitaire/Golf-v0"))
    env = TextEnv(inner)
    env.reset(seed=0)
    *_, info = [env.step("hmm") for _ in range(5)][-1]
    assert (info["episode"]["r"], len(inner.return_queue)) == (0, 1)


def test_prompts_come_through_an_async_vector_env_or_it_names_the_remedy():
    makers = [lambda: TextEnv(gym.make("solitaire/Golf-v0"))]
    with pytest.raises(ValueError, match="shared_memory=False"):
        gym.vector.AsyncVectorEnv(makers)
    envs = gym.vector.AsyncVectorEnv(makers, shared_memory=False)
    assert envs.reset(seed=[3])[0] == (makers[0]().reset(seed=3)[0],)
    envs.close()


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
    assert move_in("It is a two, so:\nMove: **CALL: HIGH**!", notation, None, [0, 1]) == 1
    with pytest.raises(ValueError, match="marks no move"):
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
    with pytest.raises(ValueError, match="marks no move"):
        move_in("", notation, None, [0, 1])
