"""The solver, which sees all cards: verdicts, winning moves and winnable deals."""
