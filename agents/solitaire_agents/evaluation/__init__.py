"""Scoring agents on fixed deals: `evaluate`, `compare` and `benchmark`, and their reports."""
