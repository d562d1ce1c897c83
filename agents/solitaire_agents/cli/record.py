"""solitaire-rl record"""

import re
from pathlib import Path
from typing import Annotated

from typer import Option

from solitaire_agents import datasets
from solitaire_agents.adapters import load_agent
from solitaire_agents.cli import options as o
from solitaire_agents.display import printable


def record(
    game: o.GameName,
    agent: o.AgentName = "best",
    episodes: Annotated[str, Option(metavar="COUNT", help="How many games.")] = "1000",
    dataset_id: Annotated[
        str | None, Option("--id", help="The dataset's id.", show_default="solitaire/GAME/AGENT-v0")
    ] = None,
    obs: Annotated[
        str | None, Option(help="The encoding to store.", show_default="the game's default")
    ] = None,
    reward: Annotated[str, Option(help="The reward to store.")] = "progress",
    skip_forced: Annotated[bool, Option("--skip-forced", help="Leave out forced moves.")] = False,
    rule: o.Rule = None,
    aces: o.Aces = None,
    seed: o.Seed = 0,
    overwrite: o.Overwrite = False,
) -> None:
    """Write an agent's games, with masks, as a Minari dataset.

    It goes to Minari's folder, which MINARI_DATASETS_PATH can change.

    \b
    Examples:
      solitaire-rl record pyramid --agent value --episodes 2000
      solitaire-rl record scorpion --agent ppo --obs cards --id mine/scorpion-v0
    """
    count = o.parse_count(episodes, "--episodes")
    player = load_agent(agent, game, seed, memory=True, **o.rules_of(game, rule, aces))
    name = re.sub(r"[^-\w]+", "-", Path(agent).name)
    dataset_id = dataset_id or f"solitaire/{player.game.name}/{name}-v0"
    keywords = o.given(obs=obs, reward=reward, skip_forced=skip_forced)
    path = datasets.record(player, count, dataset_id, seed=seed, overwrite=overwrite, **keywords)
    print(printable(f"Wrote {count:,} episodes to {path}"))
    print(f"Load them with minari.load_dataset({dataset_id!r})")
