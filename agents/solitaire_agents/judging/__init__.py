"""What a move cost, and how lucky a card was."""
