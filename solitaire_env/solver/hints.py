"""Finding out which hint is wrong, once a position that the hints call lost has been won."""

from collections.abc import Callable

from solitaire_env.core.game import Game
from solitaire_env.kernels import Array
from solitaire_env.kernels.bits import members_of
from solitaire_env.solver.search import UNWINNABLE, Workspace, unproved_hints


class WrongHintError(ValueError):
    """A hint to the solver rules out every win of a position that can be won."""


def wrong_hint(
    game: Game,
    position: Array,
    name: str,
    workspace: Workspace,
    search: Callable[[Workspace, Array], None],
) -> WrongHintError:
    """The error to raise, with the hint and a table at which it fails.

    A hint that rules out a winning move may be right, since another move may win too. So this
    follows wins that the hints allow for as long as there is one.

    Args:
        game: A game with unproved hints.
        position: `[1]`, the position that was won.
        name: What to call it, such as "deal 3".
        workspace: It holds the winning line.
        search: It searches `[1]` position in a workspace.
    """
    hints = unproved_hints(game)
    line = _line_in(workspace)
    suspects = hints.names
    while line:
        if against := hints.against(position[0], line[0]):
            legal = members_of(game.rules.legal(position[0]))
            allowed = [action for action in legal if not hints.against(position[0], action)]
            proved_lost = True
            for action in allowed:
                search(workspace, _after(game, position, action))
                if workspace.tally[0]["length"] >= 0:
                    line = [action, *_line_in(workspace)]
                    break
                proved_lost &= workspace.tally[0]["without_hints"] == UNWINNABLE
            else:
                suspects = against if proved_lost else hints.names
                break
        position = _after(game, position, line.pop(0))

    fault = f"the hint {suspects[0]}" if len(suspects) == 1 else f"one of {', '.join(suspects)}"
    message = (
        f"in {game.title}, {fault} is wrong: {name} can be won, but with the hints the solver"
        " calls it unwinnable. Mend the hint, or take it out."
    )
    if line:
        move = game.notation.describe(position[0], line[0])
        message += f' It rules out "{move}", which wins here:\n{game.notation.show(position[0])}'
    return WrongHintError(message)


def _line_in(workspace: Workspace) -> list[int]:
    return list(workspace.line[: workspace.tally[0]["length"]].tolist())


def _after(game: Game, position: Array, action: int) -> Array:
    after = position.copy()
    game.rules.play(after[0], action)
    return after
