"""Exact solvers. They see all cards, so their results are a ceiling and not a way to play."""

from solitaire_env.solver.solving import BUDGET, Solution, solve, solve_many

__all__ = ["BUDGET", "Solution", "solve", "solve_many"]
