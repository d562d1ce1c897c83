"""Games in words: tables, moves, decks, and the prompts and replies of language models."""
