"""How the solver searches Golf. docs/reference/solver.md gives the reasons in full."""

from solitaire_env.core.deals import draw_below
from solitaire_env.games.golf.encodings import shortfall
from solitaire_env.games.golf.rules import PLACES, TURN
from solitaire_env.kernels import Record, compiled
from solitaire_env.kernels.bits import count, nth

HOPELESS_FIRST = True  # it takes less time than reading the solver's table, which misses the cache


@compiled
def key(position: Record) -> tuple[int, int, int]:
    """Of the waste, only which exposed cards fit it matters."""
    return position.exposed, position.legal, position.unseen


@compiled
def hopeless(position: Record, wanted: int) -> bool:
    """Every card must go on a neighbour, and no two go on the same one."""
    bases = position.left | position.unseen | (1 << position.top)
    return wanted > PLACES or shortfall(position.left, bases) > 0


@compiled
def pick(position: Record, untried: int, stream: Record) -> int:
    """Any play before turning the stock."""
    plays = untried & ~(1 << TURN)
    return nth(plays, draw_below(stream, count(plays))) if plays else TURN
