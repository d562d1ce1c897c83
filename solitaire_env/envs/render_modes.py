"""Gymnasium's render modes, shared by every kind of environment."""

from typing import TYPE_CHECKING, Any

from solitaire_env.core.game import Game
from solitaire_env.kernels import Array
from solitaire_env.states.state import State
from solitaire_env.utils.errors import check_choice

if TYPE_CHECKING:
    from solitaire_env.render.painter import Window
from solitaire_env.render.frames import open_window, picture

RENDER_METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array", "human"], "render_fps": 4}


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
