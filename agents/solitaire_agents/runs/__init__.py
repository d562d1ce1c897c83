"""A training run on disk: its settings, its checkpoint and its folder."""
