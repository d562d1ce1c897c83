"""The command `solitaire-rl`."""

from solitaire_agents.cli.commands import main

__all__ = ["main"]
