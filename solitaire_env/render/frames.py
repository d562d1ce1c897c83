"""A position as an RGB frame, and a window that shows frames."""

from typing import TYPE_CHECKING

from solitaire_env.core.game import load_game
from solitaire_env.kernels import Array
from solitaire_env.render.svg import StateLike, scene_of
from solitaire_env.utils.errors import require

if TYPE_CHECKING:
    from solitaire_env.render.painter import Window


def picture(state: StateLike, caption: str | None = None) -> Array:
    """A position as an RGB array, HEIGHT by WIDTH by 3. It needs the extra `render`.

    Args:
        state: The position. Its hidden cards are drawn face down.
        caption: A line to write on a band that is added below the table.
    """
    require("render", "drawing a game", "pygame")
    from solitaire_env.render.painter import paint

    if (scene := scene_of(state)) is None:
        title = load_game(state.game).title
        raise ValueError(f"{title} has no layout for pictures; use render_mode='ansi'")
    return paint(scene, state.outcome(), caption)


def open_window(title: str, fps: float) -> "Window":
    """A window whose `show(picture(state))` holds each frame for 1 / fps seconds.

    Its `visible` is false once a person has closed it, and on a machine with no display.
    """
    require("render", "showing a window", "pygame")
    from solitaire_env.render.painter import Window

    return Window(title, fps)
