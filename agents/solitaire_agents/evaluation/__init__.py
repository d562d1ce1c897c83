"""Scoring agents on fixed deals, beside `random` and the solver's ceiling."""

from solitaire_agents.evaluation.evaluate import compare, evaluate
from solitaire_agents.evaluation.report import Comparison, Report

__all__ = ["Comparison", "Report", "compare", "evaluate"]
