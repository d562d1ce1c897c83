"""A game as its deck and its moves, and where games start."""
