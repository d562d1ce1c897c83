"""`tokens` and `visible`, against the piles and the moves that each game's text is made from."""

import hashlib

import numpy as np
import pytest

from helpers import ALL_GAMES
from solitaire_env import NO_CARD, Simulator, load_game

UNSEEN = 53
# The piles of which only the top card is in sight, or for the stock none.
BURYING = {
    "pyramid": ["discard pile"],
    "play-or-discard": ["discard pile"],
    "golf": ["waste"],
    "tripeaks": ["waste"],
    "black-hole": ["hole"],
    "vegas": ["stock", "waste"],
}
# A hand-written game reads its piles from its tokens. These digests are of the piles of release
# 0.4, which read them from the position itself.
PILES_OF_0_4 = {
    "pyramid": "c379513a719fab0c",
    "scorpion": "c2bff651ef0f8b73",
    "play-or-discard": "4ca3d93415aa248c",
    "klondike": "73b87871ad5556a6",
    "golf": "37a5a40a8c2f3685",
}


def positions(game, games=12):
    """Games of random moves that seldom end early, before each move and at their ends."""
    sim = Simulator(game, deals=range(2**32, 2**32 + games))
    rng = np.random.default_rng(0)
    while True:
        yield sim
        if sim.done.all():
            return
        sim.step((sim.masks() * rng.uniform(0.1, 1, sim.masks().shape)).argmax(axis=1))


def piles_in(fields, row):
    """Each pile's unseen cards, and its known ones from the bottom."""
    cards = fields["cards"][row].tolist()
    piles = {}
    for number, (kind, height, unseen, *_) in enumerate(fields["piles"][row].tolist()):
        known = sorted((c for c in range(52) if cards[c][0] == number), key=lambda c: -cards[c][1])
        if kind:
            assert height == unseen + len(known)
            assert [cards[c][1] for c in known] == [*range(len(known))][::-1]
            assert [cards[c][2] for c in known] == [UNSEEN if unseen else NO_CARD, *known][:-1]
            piles[number] = (unseen, known)
    assert all(card == [0, 0, NO_CARD] for card in cards if card[0] == 0)
    return piles


def buried(pile):
    in_sight = [*pile.cards[-1:]] if pile.name != "stock" else []
    return pile._replace(cards=in_sight, face_down=pile.height - len(in_sight))


@pytest.mark.parametrize("obs", ["tokens", "visible"])
@pytest.mark.parametrize("game", ALL_GAMES)
def test_they_hold_the_piles_and_the_moves_of_the_text(game, obs):
    played = load_game(game)
    encoding = played.encodings[obs]
    assert encoding.space() == load_game("golf").encodings["tokens"].space()
    hiding = BURYING.get(game, []) if obs == "visible" else []
    for sim in positions(game):
        observations = sim.observe(obs)
        fields = encoding.split(observations)
        assert (observations <= encoding.space().high).all()
        assert np.array_equal(fields["actions"][:, : played.actions, 0], sim.masks())
        assert not fields["actions"][fields["actions"][..., 0] == 0].any()
        for row, position in enumerate(sim.positions):
            piles = [buried(p) if p.name in hiding else p for p in played.notation.piles(position)]
            piles = [p for p in piles if p.kind == "stock"] + [
                p for p in piles if p.kind != "stock"
            ]
            numbered = dict(enumerate(piles, 1 if piles[0].kind == "stock" else 2))
            found = piles_in(fields, row)
            assert found == {
                number: (pile.face_down, [*pile.cards])
                for number, pile in numbered.items()
                if number in found or pile.height
            }
            for move in played.notation.moves(position) if sim.masks()[row].any() else ():
                first = next(m for m in played.notation.moves(position) if m.action == move.action)
                _, card, target = fields["actions"][row, move.action]
                assert (card, numbered[target].name) == (first.card, first.target)


@pytest.mark.parametrize("game", PILES_OF_0_4)
def test_the_piles_that_are_read_from_tokens_are_those_of_the_position(game):
    piles = load_game(game).notation.piles
    found = [
        (pile.name, [*pile.cards], pile.face_down)
        for sim in positions(game)
        for position in sim.positions
        for pile in piles(position)
    ]
    assert hashlib.sha256(repr(found).encode()).hexdigest()[:16] == PILES_OF_0_4[game]


@pytest.mark.parametrize("game", ALL_GAMES)
def test_an_afterstate_is_the_next_position_with_its_new_cards_unseen(game):
    encoding = load_game(game).encodings["tokens"]
    compared = 0
    for sim in positions(game):
        after = sim.afterstates("tokens")
        twin = sim[:]
        twin.resample(0)
        assert np.array_equal(twin.afterstates("tokens").observations, after.observations)
        stepped = sim[after.rows]
        stepped.step(after.actions)
        seen = stepped.observe("tokens")
        assert np.array_equal(after.observations[~after.reveals], seen[~after.reveals])

        due = encoding.split(after.observations[after.reveals])
        assert not due["actions"].any()
        assert np.array_equal(due["piles"][..., 2].sum(axis=1), (due["cards"][..., 0] == 0).sum(1))
        if game != "play-or-discard":  # whose step goes on through forced moves
            shown = encoding.split(seen[after.reveals])
            known = ~sim[after.rows[after.reveals]].hidden_cards()
            assert np.array_equal(due["cards"][known], shown["cards"][known])
            assert np.array_equal(due["piles"][..., :2], shown["piles"][..., :2])
        compared += after.reveals.sum()
    assert bool(compared) == (game != "black-hole")


def test_the_fields_are_tables_for_one_observation_and_for_many():
    encoding = load_game("tripeaks").encodings["tokens"]
    observations = Simulator("tripeaks", deals=[0, 1]).observe("tokens")
    shapes = {name: field.shape for name, field in encoding.split(observations[0]).items()}
    assert shapes == {"cards": (52, 3), "piles": (62, 5), "redeals": (1,), "actions": (63, 3)}
    piles = encoding.split(observations)["piles"]
    assert piles[1, 2 + 19].tolist() == [3, 1, 0, 2 + 9, 2 + 10]  # it covers two places


@pytest.mark.parametrize("skip_forced", [False, True])
@pytest.mark.parametrize("game", ["golf", "play-or-discard", "scorpion", "klondike", "vegas"])
def test_a_step_shows_the_cards_that_are_asked_for(game, skip_forced):
    sim = Simulator(game, deals=range(64), skip_forced=skip_forced)
    rng = np.random.default_rng(0)
    most = 0
    while not sim.done.all():
        actions = (sim.masks() * rng.uniform(0.1, 1, sim.masks().shape)).argmax(axis=1)
        hidden = sim.hidden_cards()
        order = np.argsort(rng.random(hidden.shape) - hidden, axis=1)
        shown = np.where(np.take_along_axis(hidden, order, axis=1), order, NO_CARD)

        # With all its cards named, a step does not depend on where they lay.
        twin = sim[:]
        twin.resample(0)
        plain, padded = sim[:], sim[:]
        assert np.array_equal(twin.step(actions, shown), sim.step(actions, shown))
        assert np.array_equal(twin.observe("cards"), sim.observe("cards"))
        for row, came in enumerate(hidden & ~sim.hidden_cards()):
            assert {*np.flatnonzero(came)} == {*shown[row, : came.sum()]}
            most = max(most, came.sum())

        # Naming no card, or the one that comes anyway, changes nothing.
        plain.step(actions)
        came = hidden & ~plain.hidden_cards()
        padded.step(actions, np.where(came.sum(axis=1) == 1, came.argmax(axis=1), NO_CARD))
        assert np.array_equal(padded.observe("revealed"), plain.observe("revealed"))
    assert most >= (3 if game in ("vegas", "play-or-discard") else 1)


def test_cards_are_shown_in_the_order_given():
    sim = Simulator("vegas", deals=[0])
    cards = np.flatnonzero(sim.hidden_cards()[0])[[5, 0, 9]]
    sim.step([sim.game.discard], [cards])
    depths = sim.game.encodings["tokens"].split(sim.observe("tokens"))["cards"][0, :, 1]
    assert depths[cards].tolist() == [2, 1, 0]


@pytest.mark.parametrize(
    ("shown", "message"),
    [
        ([1, 2, 3], "must have shape"),
        ([53, 0], "from 0 to 51"),
        ([[NO_CARD, 0], [0, 1]], "no card can follow"),
        ("exposed", "cannot be shown in game 1: it is not hidden"),
    ],
)
def test_a_wrong_card_is_refused_and_no_game_changes(shown, message):
    sim = Simulator("golf", deals=[0, 1])
    before = sim.observe("revealed")
    if shown == "exposed":
        shown = [sim.hidden_cards()[0].argmax(), sim.hidden_cards()[1].argmin()]
    with pytest.raises(ValueError, match=message):
        sim.step([7, 7], shown)
    assert np.array_equal(sim.observe("revealed"), before)
