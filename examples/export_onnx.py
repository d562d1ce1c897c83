"""From a network of your own to a score: python export_onnx.py [UPDATES] [FOLDER]

REINFORCE trains a small network for three seeds, and each is exported as FOLDER/seed-N.onnx.
Whoever has that folder can score it with `solitaire-rl benchmark FOLDER`, and needs neither this
file nor torch. Exporting needs the package `onnxscript`, and playing the extra `onnx`.
"""

import sys
from pathlib import Path

import torch
from torch import nn

from solitaire_agents import benchmark
from solitaire_env import FIRST_TRAINING_DEAL, Simulator, load_game

UPDATES = int(sys.argv[1]) if len(sys.argv) > 1 else 100
FOLDER = Path(sys.argv[2] if len(sys.argv) > 2 else "exported")
GAMES = ["pyramid", "tripeaks"]
DEALS = 64  # in each game and update
TOKENS = load_game("pyramid").encodings["tokens"]  # the same in every game


class Network(nn.Module):
    """Logits `[B, 63]` for `tokens`, from each move's rank and the pile that it goes to."""

    def __init__(self, width=16):
        super().__init__()
        self.rank = nn.Embedding(14, width)
        self.kind = nn.Embedding(5, width)
        self.head = nn.Sequential(nn.ReLU(), nn.Linear(width, 1))

    def forward(self, tokens):
        fields = TOKENS.split(tokens.long())
        _, card, target = fields["actions"].unbind(2)
        rank = torch.where(card < 52, card % 13, 13)  # 52 is a move that names no card
        kind = fields["piles"][:, :, 0].gather(1, target)
        return self.head(self.rank(rank) + self.kind(kind))[:, :, 0]


def play(network, game):
    """Play some deals. Returns the loss of REINFORCE, and the number of decisions."""
    deals = torch.randint(FIRST_TRAINING_DEAL, 2**62, (DEALS,)).numpy()
    sim = Simulator(game, deals=deals, skip_forced=True)
    log_probabilities = returns = steps = 0
    while not sim.done.all():
        running = torch.from_numpy(~sim.done)
        masks = torch.from_numpy(sim.masks())
        logits = network(torch.from_numpy(sim.observe("tokens")))[:, : masks.shape[1]]
        policy = torch.distributions.Categorical(logits=logits.masked_fill(~masks, -1e9))
        actions = policy.sample()
        log_probabilities += policy.log_prob(actions) * running
        returns += torch.from_numpy(sim.step(actions.numpy()))
        steps += int(running.sum())
    advantages = (returns - returns.mean()) / (returns.std() + 1e-8)
    return -(advantages * log_probabilities).mean(), steps


def train(seed):
    """Returns the network, and its steps in each game, on average."""
    torch.manual_seed(seed)
    network = Network()
    optimizer = torch.optim.Adam(network.parameters(), 0.02)
    total = 0
    for _ in range(UPDATES):
        losses, steps = zip(*(play(network, game) for game in GAMES), strict=True)
        optimizer.zero_grad()
        sum(losses).backward()
        optimizer.step()
        total += sum(steps)
    return network.eval(), total // len(GAMES)


FOLDER.mkdir()
for seed in range(3):
    network, steps = train(seed)
    example = torch.zeros(2, TOKENS.size, dtype=torch.uint8)
    exported = torch.onnx.export(network, (example,), dynamic_shapes=[{0: "batch"}], verbose=False)
    exported.model.metadata_props.update(obs="tokens", steps=str(steps))
    exported.save(FOLDER / f"seed-{seed}.onnx")

print(benchmark({"mine": FOLDER, "greedy": "greedy"}, games=GAMES))
