"""The network that reads `tokens`: its graph, its gradient, and what it refuses."""

import numpy as np
import pytest

pytest.importorskip("torch")

import torch

from helpers import assert_same
from solitaire_agents.networks import TokenNetwork, TokenScorer, token_network
from solitaire_agents.networks.token_graph import CARD, LINKS, PLACES, Graph, graph_of
from solitaire_env import Simulator, load_game

TOKENS = load_game("golf").encodings["tokens"]


def midgame(game, count=24):
    sim = Simulator(game, deals=range(count))
    for _ in range(7):
        sim.step(sim.masks().argmax(axis=1))
    return sim[~sim.done]


def mixed():
    sims = map(midgame, ["pyramid", "klondike", "tripeaks"])
    rows = [(sim.observe("tokens"), sim.afterstates("tokens").observations) for sim in sims]
    return np.concatenate([part for pair in rows for part in pair])


def test_a_cards_inputs_count_the_hidden_cards_of_its_suit_and_rank():
    tokens = midgame("golf", 1).observe("tokens")
    pile = TOKENS.split(tokens)["cards"][0, :, 0]
    hidden = (pile == 0).reshape(4, 13)
    in_columns = np.flatnonzero((pile >= 2) & (pile <= 8))
    graph = graph_of(tokens)
    counts = graph.cards[:, CARD.at.related :].reshape(len(in_columns), PLACES + 3, -1)
    np.testing.assert_allclose(counts[:, 0, 0] * 5, hidden.sum(axis=1)[in_columns // 13], 1e-6)
    assert_same(counts[:, 0, 1] * 2, hidden.sum(axis=0)[in_columns % 13].astype(np.float32))
    assert graph.groups.tolist() == (in_columns % 13).tolist()


@torch.no_grad()
def test_a_row_depends_on_no_other_row():
    network, tokens = TokenScorer(rounds=2), mixed()
    together = network(tokens)
    for row in range(0, len(tokens), 37):
        alone = network(torch.from_numpy(tokens[row : row + 1]).float())
        torch.testing.assert_close(alone, tuple(part[row : row + 1] for part in together))
    assert network(tokens[:0])[0].shape == (0, 63)


@torch.no_grad()
def test_exactly_the_legal_moves_are_scored():
    sim = midgame("klondike")
    assert_same(TokenScorer(57)(sim.observe("tokens"))[0].numpy() != 0, sim.masks())


@torch.no_grad()
def test_the_names_of_suits_do_not_matter():
    decks = np.random.default_rng(0).permuted(np.tile(np.arange(52), (20, 1)), axis=1)
    network = TokenNetwork()
    for game in ("pyramid", "golf"):
        renamed = (3 - decks // 13) * 13 + decks % 13  # clubs for spades, diamonds for hearts
        one, other = (Simulator(game, decks=each).observe("tokens") for each in (decks, renamed))
        torch.testing.assert_close(network(one), network(other))
        assert network(one).std(dim=0).max() > 1e-3


def test_the_gradient_of_messages_is_autograds():
    space = TOKENS.space()
    space.seed(0)
    tokens = np.concatenate([mixed()[::9], [space.sample() for _ in range(200)]])
    graph = Graph(*map(torch.from_numpy, graph_of(tokens, with_moves=True)))
    sent = torch.randn(len(graph.groups), 3, requires_grad=True)
    arrivals = torch.repeat_interleave(graph.offsets.diff())
    sums = torch.zeros(len(sent) * LINKS, 3).index_add(0, arrivals, sent[graph.senders])
    plain = sums.view(len(sent), -1)
    ours = token_network._Messages.apply(sent, graph)
    weights = torch.randn_like(plain)
    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(*(torch.autograd.grad(y, sent, weights) for y in (ours, plain)))


@pytest.mark.slow
def test_it_can_be_compiled():
    network, tokens = TokenScorer(), torch.from_numpy(mixed())
    compiled = torch.compile(network, backend="eager")
    for batch in (tokens[:5], tokens[-5:]):
        torch.testing.assert_close(compiled(batch), network(batch))


def test_its_layers_run_on_their_own_device():
    scores, features = TokenScorer().to("meta")(mixed())
    assert scores.is_meta and features.is_meta


@pytest.mark.parametrize("wrong", [0.5, -1, 256, 200, np.nan])
def test_observations_outside_the_space_are_refused(wrong):
    tokens = midgame("golf").observe("tokens").astype(float)
    tokens[3, 0] = wrong
    with pytest.raises(ValueError, match="outside the space"):
        TokenNetwork()(tokens)


def test_another_encoding_is_refused():
    with pytest.raises(ValueError, match=r"has shape \(n, 656\)"):
        TokenNetwork()(midgame("golf").observe("cards"))
