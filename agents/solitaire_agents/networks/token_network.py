"""The torch network that reads `tokens` and `visible`, in any game."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, pad

from solitaire_agents.networks import token_graph
from solitaire_agents.networks.token_graph import LINKS, PLACES, Graph, graph_of
from solitaire_agents.networks.tracing import untraced
from solitaire_env.authoring import Array
from solitaire_env.core.game import MAX_ACTIONS
from solitaire_env.utils.errors import check_integer

_ROWS_IN_CACHE = 384


class TokenNetwork(nn.Module):
    """A graph network from `[B, 656]` rows of `tokens` or `visible` to `[B, width]` features.

    It knows suits, colours and ranks, and how piles lie, and nothing of any game's rules. Its
    nodes are the known cards in play and the empty places that rest on others. They exchange
    messages with what they lie on and with the next ranks, and are then summed by rank.

    It takes positions and afterstates, as an array or a tensor. Compiled code builds the graph on
    the CPU, so the network cannot be traced or exported. Its layers run on their own device.

    Args:
        width: The size of each node, and of the result.
        rounds: How often messages are passed.

    Examples:
        ```python
        value = nn.Sequential(TokenNetwork(32), nn.Linear(32, 1), nn.Sigmoid())
        chances = value(sim.afterstates("tokens").observations)
        ```
    """

    def __init__(self, width: int = 32, rounds: int = 1) -> None:
        super().__init__()
        self.width = check_integer("width", width, 1, 4096)
        self.rounds = check_integer("rounds", rounds, 1, 16)
        self.message_width = (width + 1) // 2  # a node sends its first channels
        self.card = nn.Linear(token_graph.CARD.size, width)
        self.slot = nn.Linear(token_graph.SLOT.size, width)
        self.own = nn.ModuleList(nn.Linear(width, width) for _ in range(rounds))
        self.received = nn.ModuleList(
            nn.Linear(LINKS * self.message_width, width, bias=False) for _ in range(rounds)
        )
        self.ranks = nn.Linear(3 * (width + PLACES), width)
        self.context = nn.Linear(2 * width + token_graph.TABLE.size + 13 * PLACES, 2 * width)
        self.features = nn.Linear(2 * width, width)

    def forward(self, observations: Array | Tensor) -> Tensor:
        """Features `[B, width]`, for a head of your own."""
        _, context = self._embed(self._graph(observations))
        return torch.relu(self.features(context))

    def _graph(self, observations: Array | Tensor, with_moves: bool = False) -> Graph:
        """The graph of a batch, as tensors on the network's device."""
        if isinstance(observations, Tensor):
            observations = untraced(observations)
        graph: Graph = _graph_on(self.card.weight.device, observations, with_moves)
        return graph

    def _embed(self, graph: Graph) -> tuple[Tensor, Tensor]:
        """The nodes `[N, width]`, and the context of each position `[B, 2 * width]`."""
        nodes = torch.cat([self.card(graph.cards), self.slot(graph.slots)]).relu_()
        for own, received in zip(self.own, self.received, strict=True):
            messages = _Messages.apply(nodes[:, : self.message_width], graph)  # type: ignore[no-untyped-call]
            nodes = nodes + own(nodes).addmm_(messages, received.weight.T).relu_()
        games = len(graph.table)
        sums = nodes.new_zeros(games * 14, self.width).index_add_(0, graph.groups, nodes)
        of_ranks, of_slots = torch.split((sums / 2).view(games, 14, self.width), [13, 1], dim=1)
        ranks = torch.cat([of_ranks, graph.ranks], dim=2)
        ranks = self.ranks(torch.cat([ranks, ranks.roll(1, 1), ranks.roll(-1, 1)], dim=2)).relu_()
        whole = [ranks.sum(dim=1) / 4, of_slots[:, 0], graph.table, graph.ranks.flatten(1)]
        return nodes, self.context(torch.cat(whole, dim=1)).relu_()


class TokenScorer(nn.Module):
    """A `TokenNetwork` that also scores each legal move, as logits or as action values.

    A move is scored from the nodes of its card, of its target and of the card that it uncovers,
    from the empty places on its target as they will then be, and from the position.

    Args:
        actions: How many scores it gives. The default suits every game.
        width: As in `TokenNetwork`.
        rounds: As in `TokenNetwork`.

    Examples:
        ```python
        scores, features = TokenScorer(envs.single_action_space.n)(observations)
        ```
    """

    def __init__(self, actions: int = MAX_ACTIONS, width: int = 32, rounds: int = 1) -> None:
        super().__init__()
        self.body = TokenNetwork(width, rounds)
        self.latent_dim_pi = check_integer("actions", actions, 1, MAX_ACTIONS)
        self.latent_dim_vf = width
        self.move = nn.Linear(token_graph.MOVE.size + 6 * width, 2 * width)
        self.hidden = nn.Linear(2 * width, width)
        self.score = nn.Linear(width, 1)

    def forward(self, observations: Array | Tensor) -> tuple[Tensor, Tensor]:
        """Scores `[B, actions]`, with 0 for an illegal one, and features `[B, width]`."""
        width = self.body.width
        graph = self.body._graph(observations, with_moves=True)
        nodes, context = self.body._embed(graph)
        game, action = graph.ends[:, :2].unbind(dim=1)
        ends = pad(nodes, (0, 0, 1, 0)).index_select(0, graph.ends[:, 2:].flatten())
        # These pass through the layer of real slots, which a critic teaches much sooner.
        slots = self.body.slot(graph.changed).relu_()
        changes = slots.new_zeros(len(game), width).index_add_(0, graph.changed_by, slots)
        moves = [graph.moves, ends.view(-1, 3 * width), changes, context.index_select(0, game)]
        hidden = self.hidden(self.move(torch.cat(moves, dim=1)).relu_()).relu_()
        scores = context.new_zeros(len(context), MAX_ACTIONS)
        scores[game, action] = self.score(hidden)[:, 0]
        return scores[:, : self.latent_dim_pi], torch.relu(self.body.features(context))

    def forward_actor(self, observations: Tensor) -> Tensor:
        return self.forward(observations)[0]

    def forward_critic(self, observations: Tensor) -> Tensor:
        return self.body.forward(observations)


class TokenValues(nn.Module):
    """The value learner's network: logits `[B, 2]` of a win and of the game's summed `progress`."""

    def __init__(self, width: int, rounds: int) -> None:
        super().__init__()
        self.body = TokenNetwork(width, rounds)
        self.head = nn.Linear(width, 2)

    def forward(self, afterstates: Array) -> Tensor:
        logits: Tensor = self.head(self.body(afterstates))
        return logits

    @torch.no_grad()
    def values(self, afterstates: Array) -> Array:
        """`[B, 2]`, from 0 to 1."""
        parts = cache_sized(afterstates) if self.head.weight.is_cpu else [afterstates]
        return torch.cat([self(part) for part in parts]).sigmoid().cpu().numpy()

    def win_chances(self, afterstates: Array) -> Array:
        """`[B]`."""
        return self.values(afterstates)[:, 0]


def cache_sized(observations: Array) -> list[Array]:
    """A batch in parts. On a CPU, a larger one takes more time and memory for each row."""
    return np.array_split(observations, len(observations) // _ROWS_IN_CACHE + 1)


@torch.compiler.disable  # type: ignore[untyped-decorator]
def _graph_on(device: torch.device, observations: Array, with_moves: bool) -> Graph:
    parts = graph_of(observations, with_moves)
    return Graph(*(torch.from_numpy(part).to(device) for part in parts))


class _Messages(torch.autograd.Function):
    """`[N, LINKS * width]`: for each node and kind of edge, the sum of what its neighbours send.

    The gradient is the same sum along the reverse edges, which is quicker than autograd's scatter.
    """

    @staticmethod
    def forward(context: Any, sent: Tensor, graph: Graph) -> Tensor:
        context.graph = graph
        sums = _sums(sent, graph.senders, graph.offsets)
        return sums.view(len(sent), LINKS * sent.shape[1])

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        by_kind = gradient.reshape(-1, gradient.shape[1] // LINKS)
        return _sums(by_kind, context.graph.reverses, context.graph.offsets[::LINKS]), None


def _sums(rows: Tensor, indices: Tensor, offsets: Tensor) -> Tensor:
    """For each span of `indices` between two offsets, the sum of those rows."""
    return embedding_bag(indices, rows.detach(), offsets, mode="sum", include_last_offset=True)
