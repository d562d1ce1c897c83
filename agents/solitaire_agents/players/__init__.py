"""Agents that play any game. They are given observations and masks, and nothing else."""
