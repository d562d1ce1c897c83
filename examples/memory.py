"""What memory is worth in Pyramid Builder: python memory.py [STEPS]

The PPO of generalist.py is trained three times for the same number of steps: on `visible`, on
`visible` with a memory of which cards it has seen, and on `tokens`. Its features count each slot's
outs: the unseen cards that fit it. Without a memory, buried cards are among those.
"""

import sys

import gymnasium as gym
import numpy as np
import torch
from generalist import NO_CARD, TOKENS, Moves, train

from solitaire_agents import Agent, evaluate

STEPS = int(sys.argv[1]) if len(sys.argv) > 1 else 2_000_000
STOCK = 1  # the numbers of these piles
DISCARDS = 31
MOST_OUTS = 8


def fitting_cards():
    """`[53, 53, 53]`: whether the third card fits on the other two. NO_CARD never does."""
    (suit, rank), places = np.divmod(np.arange(52), 13), np.ix_(*[range(52)] * 3)
    (s1, s2, s3), (r1, r2, r3) = [suit[p] for p in places], [rank[p] for p in places]
    is_run = abs(r1 - r2) * abs(r2 - r3) * abs(r1 - r3) == 2
    is_link = (s3 == s1) & (r3 == r2) | (s3 == s2) & (r3 == r1)
    fits = (s1 == s2) & (s2 == s3) | (r1 == r2) & (r2 == r3) | is_run | is_link
    for axis in range(3):  # an ace stands for any card
        cards = np.moveaxis(fits, axis, 0)
        cards[::13] = cards.any(axis=0)
    return np.pad(fits, (0, 1))


FITS = fitting_cards()
IS_ACE = (np.arange(53) % 13 == 0) & (np.arange(53) < NO_CARD)


def moves_in(observations):
    fields = TOKENS.split(observations)
    pile, depth, _ = fields["cards"].transpose(2, 0, 1)
    _, height, _, lies_left, lies_right = fields["piles"].transpose(2, 0, 1)
    legal, moved, target = fields["actions"].transpose(2, 0, 1)
    tops = np.full(height.shape, NO_CARD)
    np.put_along_axis(tops, np.where(depth == 0, pile, 0), np.arange(52)[None], axis=1)
    tops[:, 0] = NO_CARD
    unseen = np.pad(pile == 0, [(0, 0), (0, 1)])

    game, action = legal.nonzero()
    card = moved[game, action]
    to = target[game, action].astype(int)
    is_play = lies_left[game, to] > 0

    is_second = (pile == DISCARDS) & (depth == 1)
    second = np.where(is_second.any(axis=1), is_second.argmax(axis=1), NO_CARD)
    discards = np.c_[tops[:, DISCARDS], second]
    counted = unseen & ~IS_ACE

    def described(game, left, right):
        """A slot's outs, one-hot, and which of the top two discards fit. Zeros for no slot."""
        fits = FITS[left, right]
        outs = np.count_nonzero(fits & counted[game], axis=1).clip(max=MOST_OUTS)
        takes = np.take_along_axis(fits, discards[game], axis=1)
        return (
            np.c_[np.eye(MOST_OUTS + 1)[outs], takes] * (np.maximum(left, right) < NO_CARD)[:, None]
        )

    lefts, rights = (np.take_along_axis(tops, side, axis=1) for side in (lies_left, lies_right))
    own = described(game, lefts[game, to], rights[game, to])
    opened = 0
    empty_beside = 0
    for left, right, beside in ((to - 1, to, to - 1), (to, to + 1, to + 1)):
        in_one_row = is_play & (lies_right[game, left] == lies_left[game, right])
        opened += described(game, card, np.where(in_one_row, tops[game, beside], NO_CARD))
        empty_beside += in_one_row & (height[game, beside] == 0)
    features = np.c_[own, opened, empty_beside, is_play, is_play & IS_ACE[card]]
    placed = height[:, STOCK + 1 : DISCARDS - 1].sum(axis=1)
    where = np.nonzero((lefts < NO_CARD) & (rights < NO_CARD) & (height == 0))
    open_slots = np.zeros((len(tops), own.shape[1]))
    np.add.at(open_slots, where[0], described(where[0], lefts[where], rights[where]))
    aces = (unseen & IS_ACE).sum(axis=1)
    position = np.c_[open_slots, height[:, STOCK] / 16, placed / 16, aces / 2]
    floats = (torch.from_numpy(each).float() for each in (features, position))
    return Moves(torch.from_numpy(game), torch.from_numpy(action), *floats)


def recalled(observations, seen):
    """With the cards that were seen and are now buried put deep in the discards, in no order."""
    observations = observations.copy()
    cards = TOKENS.split(observations)["cards"]
    cards[seen & (cards[..., 0] == 0), :2] = DISCARDS, 2
    return observations, cards[..., 0] > 0


class WithMemory(gym.vector.VectorWrapper):
    def reset(self, **keywords):
        observations, infos = self.env.reset(**keywords)
        observations, self.seen = recalled(observations, False)
        return observations, infos

    def step(self, actions):
        observations, rewards, terminated, truncated, infos = self.env.step(actions)
        self.seen[terminated | truncated] = False
        observations, self.seen = recalled(observations, self.seen)
        return observations, rewards, terminated, truncated, infos


class Player(Agent):
    def __init__(self, net, obs, remembers):
        super().__init__("pyramid", obs, aces="wild")
        self.net = net
        self.has_memory = remembers

    def start(self, count):
        self.seen = np.zeros((count, 52), bool)

    @torch.no_grad()
    def choose(self, observations, masks, games):
        if self.has_memory:
            observations, self.seen[games] = recalled(observations, self.seen[games])
        return self.net(moves_in(observations))[0].mode.numpy()


agents = {}
for name, obs in (("visible", "visible"), ("with memory", "visible"), ("tokens", "tokens")):
    # Forced moves are not skipped, since the cards that they bury must be seen to be remembered.
    envs = gym.make_vec("solitaire/PyramidBuilder-v0", 512, obs=obs, autoreset_mode="SameStep")
    remembers = name == "with memory"
    net = train([WithMemory(envs) if remembers else envs], STEPS, moves_in=moves_in)
    agents[name] = Player(net, obs, remembers)

report = evaluate(agents, "pyramid", min(max(STEPS // 100, 100), 10_000), baseline="visible")
print(report)
_, with_memory, tokens, _ = report.results
if tokens.over_baseline_ci[0] > 0:
    print(f"The memory closes {with_memory.over_baseline / tokens.over_baseline:.0%} of the gap.")
