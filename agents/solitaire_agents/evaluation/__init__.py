"""Scoring agents on fixed deals, beside `random` and the solver's ceiling."""

from solitaire_agents.evaluation.evaluate import evaluate
from solitaire_agents.evaluation.report import Report

__all__ = ["Report", "evaluate"]
