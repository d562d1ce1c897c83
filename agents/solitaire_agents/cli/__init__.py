"""The command `solitaire-rl`."""

from solitaire_agents.cli.commands import app, main

__all__ = ["app", "main"]
