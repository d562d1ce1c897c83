"""The torch network that scores every action with the same weights."""

from typing import Any

import torch
from torch import Tensor, nn, relu

from solitaire_agents.networks.readers import Blocks, Reader, Rows
from solitaire_agents.networks.tracing import untraced
from solitaire_agents.utils.migrations import layer_key
from solitaire_env.authoring import Array, Encoding


class ActionScorer(nn.Module):
    """A deep set: it embeds each live action, pools them into a context, and scores each in it.

    Only live actions pass through the layers, and they are few of a game's actions.
    `players.policy.Scorer` is the same network in numpy.

    Args:
        encoding: `features` or `moves`, or a `Reader` for another encoding.
        width: The size of its layers.
    """

    def __init__(self, encoding: Encoding | Reader, width: int = 64) -> None:
        super().__init__()
        self.reader = Blocks(encoding) if isinstance(encoding, Encoding) else encoding
        actions, block, position = self.reader.shape
        self.latent_dim_pi = actions
        self.latent_dim_vf = width
        self.embed = nn.Linear(block + position, width)
        self.hidden = nn.Linear(width, width)
        self.context = nn.Linear(width + position, 2 * width)
        self.actor = nn.Linear(width, width)
        self.actor_context = nn.Linear(2 * width, width)
        self.score = nn.Linear(width, 1)
        self.critic = nn.Linear(2 * width, width)

    def forward(self, observations: Array | Tensor) -> tuple[Tensor, Tensor]:
        """Logits `[B, num_actions]`, and features `[B, width]` for a value head."""
        game, action, blocks, position = self._rows(observations)
        games = position.shape[0]  # not len(), which a trace would keep as a constant
        each = relu(self.embed(torch.cat([blocks, position.index_select(0, game)], dim=1)))
        each = relu(self.hidden(each))
        # Not index_add, which is exported as ScatterND: runtimes need not sum its repeats safely.
        owners = game[:, None].expand(-1, each.shape[1])
        pooled = each.new_zeros(games, each.shape[1]).scatter_add(0, owners, each)
        context = relu(self.context(torch.cat([pooled / 4, position], dim=1)))
        joined = relu(self.actor(each) + self.actor_context(context).index_select(0, game))
        scores = each.new_zeros(games, self.latent_dim_pi)
        scores = scores.index_put((game, action), self.score(joined)[:, 0])
        return scores, relu(self.critic(context))

    def _rows(self, observations: Array | Tensor) -> Rows:
        if isinstance(observations, Tensor):
            if isinstance(self.reader, Blocks):
                return self.reader.rows(observations)
            observations = untraced(observations)
        device = self.embed.weight.device
        return Rows(*(torch.from_numpy(part).to(device) for part in self.reader.rows(observations)))

    def _load_from_state_dict(self, state_dict: Any, *args: Any, **kwargs: Any) -> None:
        """A Stable-Baselines3 zip holds the layers under the names that they had then."""
        for key in list(state_dict):
            state_dict[layer_key(key)] = state_dict.pop(key)
        super()._load_from_state_dict(state_dict, *args, **kwargs)

    def forward_actor(self, observations: Tensor) -> Tensor:
        return self.forward(observations)[0]

    def forward_critic(self, observations: Tensor) -> Tensor:
        return self.forward(observations)[1]
