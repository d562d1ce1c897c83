"""One masked network for every game, in plain torch: python generalist.py [STEPS] [DEVICE]

PPO trains it on `tokens` in five games at once, and it then plays all eight. It knows no rule: it
scores each legal move by how the cards around that move compare in suit and rank.
"""

import sys
from typing import NamedTuple

import gymnasium as gym
import torch
from torch import nn
from torch.nn.functional import one_hot

from solitaire_agents import Agent, benchmark
from solitaire_env import load_game

TRAINING_GAMES = {
    "solitaire/PyramidBuilder-v0": {},
    "solitaire/TriangleScorpion-v0": {"reward": "win", "winnable_only": True},
    "solitaire/Klondike-v0": {},
    "solitaire/TriPeaks-v0": {},
    "solitaire/BlackHole-v0": {},
}
HORIZON = 16
EPOCHS = 2
LAMBDA = 0.8
CLIP = 0.2
ENTROPY = 0.01
RATE = 2e-3
WIDTH = 96

TOKENS = load_game("pyramid").encodings["tokens"]  # the same in every game
NO_CARD = 52
KINDS = 5  # of pile: none, stock, waste, tableau and foundation


def kinships():
    """`[54, 7, 52]`: for each card, those of its suit, its colour, and each rank within two."""
    suit = torch.arange(52) // 13
    red = (suit == 1) | (suit == 2)
    gap = (torch.arange(52) - torch.arange(52)[:, None]) % 13
    kin = [suit == suit[:, None], red == red[:, None], *(gap == each for each in (11, 12, 0, 1, 2))]
    return torch.cat([torch.stack(kin, dim=1).float(), torch.zeros(2, 7, 52)])  # none, and unseen


KIN = kinships()
SHARED_KIN = torch.einsum("aic,bjc->abijc", KIN, KIN).flatten(2, 3).to(torch.uint8)


class Moves(NamedTuple):
    """The `M` legal moves of `B` positions."""

    game: torch.Tensor  # [M], each move's position
    action: torch.Tensor  # [M]
    features: torch.Tensor  # [M, features]
    position: torch.Tensor  # [B, features]


def moves_in(observations):
    fields = {k: torch.from_numpy(v).long() for k, v in TOKENS.split(observations).items()}
    pile, depth, under = fields["cards"].unbind(-1)
    kind, height, unseen, *lies_on = fields["piles"].unbind(-1)
    legal, moved, target = fields["actions"].unbind(-1)

    # Where each card is: unseen, out of play, in the stock or waste, or how deep in the tableau.
    held_in = kind.gather(1, pile)
    place = torch.where(
        held_in == 3, 3 + depth.clamp(max=2), torch.tensor([0, 2, 2, 0, 1])[held_in]
    )
    places = one_hot(place, 6).float()
    tops = torch.full((len(pile), 64), NO_CARD)
    tops.scatter_(1, torch.where(depth == 0, pile, 0), torch.arange(52).expand_as(pile))
    tops[:, 0] = NO_CARD

    game, action = legal.nonzero(as_tuple=True)
    card = moved[game, action]
    to = target[game, action]
    is_card = card < NO_CARD
    source = pile[game, card % 52] * is_card
    below = torch.where(is_card, under[game, card % 52], NO_CARD)
    top = tops[game, to]
    left, right = (tops[game, each[game, to]] for each in lies_on)
    before, after = tops[game, to - 1], tops[game, to + 1]

    ends = torch.stack([card, below, top], dim=1)
    first = torch.stack([card, card, card, left], dim=1)
    second = torch.stack([top, before, after, right], dim=1)
    hidden = places[game, :, :1]
    features = [
        one_hot(torch.where(ends < NO_CARD, ends % 13, ends - NO_CARD + 13), 15),
        KIN[ends].flatten(1, 2) @ places[game] / 4,
        KIN[first, :, second % 52] * (second < NO_CARD)[..., None],
        SHARED_KIN[first[:, 1:], second[:, 1:]].flatten(1, 2).float() @ hidden / 2,
        one_hot(kind[game, source], KINDS),
        one_hot(kind[game, to], KINDS),
        torch.stack([each[game, at] for each in (height, unseen) for at in (source, to)], 1) / 6,
        torch.stack([depth[game, card % 52] * is_card / 4, to / 16], 1),
    ]
    kinds = one_hot(kind, KINDS).float()
    position = [
        places.view(-1, 4, 13, 6).sum(1) / 2,
        kinds[..., 1:].sum(1) / 16,
        (kinds * height[..., None]).sum(1) / 16,
        (kinds * (height == 0)[..., None])[..., 1:].sum(1) / 8,
        fields["redeals"] / 2,
    ]
    joined = (torch.cat([part.flatten(1) for part in parts], 1) for parts in (features, position))
    return Moves(game, action, *joined)


class Network(nn.Module):
    def __init__(self, example: Moves):
        super().__init__()
        self.move = nn.Linear(example.features.shape[1], WIDTH)
        self.position = nn.Linear(example.position.shape[1], WIDTH)
        self.body = nn.Sequential(nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU())
        self.actor = nn.Linear(WIDTH, 1)
        self.critic = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1))

    def forward(self, moves: Moves):
        """The distribution over the 63 actions, and the value of each position."""
        game, action, features, position = (part.to(self.actor.weight.device) for part in moves)
        context = self.position(position)
        hidden = self.body(self.move(features) + context[game])
        logits = context.new_full((len(context), 63), -1e9)
        logits[game, action] = self.actor(hidden)[:, 0]
        pooled = torch.zeros_like(context).index_add(0, game, hidden) / 4
        value = self.critic(torch.cat([context.relu(), pooled], 1))[:, 0]
        return torch.distributions.Categorical(logits=logits.cpu()), value.cpu()


def train(envs, steps, device="cpu", moves_in=moves_in):
    """Masked PPO. Each of the vector environments resets in the step that ends a game."""
    torch.manual_seed(0)
    sizes = [each.num_envs for each in envs]
    moves = moves_in(join(each.reset(seed=seed)[0] for seed, each in enumerate(envs)).numpy())
    net = Network(moves).to(device)
    optimizer = torch.optim.Adam(net.parameters(), RATE)
    updates = max(steps // (HORIZON * sum(sizes)), 1)
    for update in range(updates):
        optimizer.param_groups[0]["lr"] = RATE * (1 - update / updates)
        rollout = []
        batches = []
        with torch.no_grad():
            for _ in range(HORIZON):
                policy, value = net(moves)
                action = policy.sample()
                parts = zip(envs, action.split(sizes), strict=True)
                results = [each.step(part.numpy())[:4] for each, part in parts]
                obs, reward, terminated, truncated = map(join, zip(*results, strict=True))
                alive = ~(terminated | truncated)
                rollout.append((moves, action, policy.log_prob(action), value, reward, alive))
                moves = moves_in(obs.numpy())
            following = net(moves)[1]
            for seen, action, old, value, reward, alive in reversed(rollout):
                target = reward.float() + alive * following
                following = LAMBDA * target + (1 - LAMBDA) * value
                # Each game's advantages get their own scale, so that no game drowns the others.
                parts = (target - value).split(sizes)
                advantage = torch.cat(
                    [(each - each.mean()) / (each.std() + 1e-8) for each in parts]
                )
                batches.append((seen, action, old, target, advantage))

        for index in torch.cat([torch.randperm(HORIZON) for _ in range(EPOCHS)]):
            seen, action, old, target, advantage = batches[index]
            policy, value = net(seen)
            ratio = (policy.log_prob(action) - old).exp()
            gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
            loss = 4 * (value - target).square() - gain - ENTROPY * policy.entropy()
            optimizer.zero_grad()
            loss.mean().backward()
            nn.utils.clip_grad_norm_(net.parameters(), 1.0)
            optimizer.step()
    return net


def join(arrays):
    return torch.cat([torch.from_numpy(each) for each in arrays])


class Generalist(Agent):
    def __init__(self, game, net):
        super().__init__(game, "tokens", skip_forced=True, **load_game(game).variant())
        self.net = net

    @torch.no_grad()
    def choose(self, observations, masks):
        return self.net(moves_in(observations))[0].mode.numpy()


if __name__ == "__main__":
    steps = int(sys.argv[1]) if len(sys.argv) > 1 else 12_000_000
    settings = {"obs": "tokens", "skip_forced": True, "autoreset_mode": "SameStep"}
    envs = [gym.make_vec(name, 96, **settings, **own) for name, own in TRAINING_GAMES.items()]
    net = train(envs, steps, *sys.argv[2:3])
    agents = {"generalist": lambda game: Generalist(game, net), "greedy": "greedy"}
    print(benchmark(agents, deals=min(max(steps // 1000, 100), 10_000)))
