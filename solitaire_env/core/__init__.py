"""What every game is made of: cards, deals, the `Game` contract, encodings and the registry."""
