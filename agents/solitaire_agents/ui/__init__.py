"""Playing, replaying and reviewing one game, in the browser or the terminal."""
