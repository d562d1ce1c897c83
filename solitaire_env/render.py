"""The render modes, shared by every kind of environment."""

from typing import TYPE_CHECKING, Any

from solitaire_env.drawing import scene_of
from solitaire_env.errors import check_choice, require
from solitaire_env.game import Game
from solitaire_env.kernels import Array
from solitaire_env.registry import load_game
from solitaire_env.state import State
from solitaire_env.stored import pickled

if TYPE_CHECKING:
    from solitaire_env.painter import Window

RENDER_METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array", "human"], "render_fps": 4}


def picture(state: State, caption: str | None = None) -> Array:
    """A position as an RGB array, HEIGHT by WIDTH by 3. It needs the extra `render`.

    Args:
        state: The position. Its hidden cards are drawn face down.
        caption: A line to write on a band that is added below the table.
    """
    require("render", "drawing a game", "pygame")
    from solitaire_env.painter import paint

    if (scene := scene_of(state)) is None:
        title = load_game(state.game).title
        raise ValueError(f"{title} has no layout for pictures; use render_mode='ansi'")
    return paint(scene, state.outcome(), caption)


def open_window(title: str, fps: float) -> "Window":
    """A window whose `show(picture(state))` holds each frame for 1 / fps seconds.

    Its `visible` is false once a person has closed it, and on a machine with no display.
    """
    require("render", "showing a window", "pygame")
    from solitaire_env.painter import Window

    return Window(title, fps)


@pickled
class Renderer:
    """Shows states in one of Gymnasium's render modes, as the environments' `render` does.

    Args:
        game: The game, whose title names the window.
        mode: "ansi" for text, "rgb_array" for a `picture`, or "human" for a window.
        fps: Frames a second in the window.
    """

    def __init__(self, game: Game, mode: str | None, fps: float = RENDER_METADATA["render_fps"]):
        if mode is not None:
            check_choice("render_mode", mode, RENDER_METADATA["render_modes"])
        self._title = game.title
        self._mode = mode
        self._fps = fps
        self.window: Window | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "window": None}

    def render(self, state: State) -> str | Array | None:
        """The state's text or picture, or None once it is shown in the window."""
        if self._mode == "ansi":
            return str(state)
        frame = picture(state)
        if self._mode != "human":
            return frame
        if self.window is None:
            self.window = open_window(self._title, self._fps)
        self.window.show(frame)
        return None

    def close(self) -> None:
        """Close the window, if one is open."""
        if self.window is not None:
            self.window.close()
            self.window = None
