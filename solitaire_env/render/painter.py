"""Drawing a scene with pygame, which needs no display and no system font, and a window for it."""

import os
import time
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pygame

from solitaire_env.core.scene import (
    CARD_HEIGHT,
    CARD_WIDTH,
    HEIGHT,
    WIDTH,
    Caption,
    Card,
    Move,
    Scene,
    Space,
)
from solitaire_env.kernels import Array, kernel
from solitaire_env.render.svg import (
    FELT,
    FIGURES,
    WHITE,
    Box,
    Figure,
    Shape,
    Text,
    banner,
    shapes_of,
)
from solitaire_env.utils.errors import MissingExtraError

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

# Plain pygame has the same module name, and lacks what we use.
if not getattr(pygame, "IS_CE", False):
    raise MissingExtraError(
        "drawing a game needs pygame-ce, and plain pygame is installed in its place:"
        " pip uninstall pygame, and then pip install --force-reinstall pygame-ce"
    )

_FINE = 4  # cards are drawn this many times too large, then shrunk to smooth their edges
_CAPITALS = 0.5  # their share of the size of pygame's own font
_BAND = 48  # the height of a caption below the table
_BAND_COLOUR = "#10301f"
_RGB_MASKS = (0xFF0000, 0x00FF00, 0x0000FF, 0)


def _draw(surface: pygame.Surface, shape: Shape, scale: int = 1) -> None:
    x = scale * shape.x
    y = scale * shape.y
    if isinstance(shape, Box):
        box = pygame.Rect(x, y, scale * shape.width, scale * shape.height)
        for colour, width in ((shape.fill, 0), (shape.edge, scale * shape.thickness)):
            pygame.draw.rect(surface, colour, box, width, int(scale * shape.radius))
    elif isinstance(shape, Figure):
        radius = scale * shape.radius
        for polygon in FIGURES[shape.name]:
            points = [(x + radius * dx, y + radius * dy) for dx, dy in polygon]
            pygame.draw.polygon(surface, shape.colour, points)
    else:
        size = round(scale * shape.height / _CAPITALS)
        letters, ascent = _lettering(shape.text, size, shape.colour)
        if shape.width:
            letters = pygame.transform.smoothscale(
                letters, (scale * shape.width, letters.get_height())
            )
        baseline = y + scale * shape.height / 2
        surface.blit(letters, (x - letters.get_width() / 2, baseline - ascent))


def _lettering(text: str, size: int, colour: str) -> tuple[pygame.Surface, int]:
    """A line of text, and its height above the baseline."""
    try:
        ascent = _font(size).get_ascent()
    except pygame.error:  # the user has quit pygame, which closes every font
        _font.cache_clear()
        ascent = _font(size).get_ascent()
    return _font(size).render(text, True, colour), ascent


@cache
def _font(size: int) -> pygame.font.Font:
    """A font keeps the letters that it has drawn, and a new one takes a millisecond for a line."""
    pygame.font.init()
    return pygame.font.Font(None, size)


@lru_cache(maxsize=4096)
def _picture_of(is_card: bool, fields: tuple[Any, ...]) -> pygame.Surface:
    """A card or a space with these fields after its `x` and `y`."""
    item = Card(0, 0, *fields) if is_card else Space(0, 0, *fields)
    return _card_sized(*shapes_of(item))


@lru_cache(maxsize=1024)
def _card_sized(*shapes: Shape) -> pygame.Surface:
    surface = pygame.Surface((_FINE * CARD_WIDTH, _FINE * CARD_HEIGHT), pygame.SRCALPHA)
    surface.fill((*pygame.Color(FELT)[:3], 0))
    for shape in shapes:
        _draw(surface, shape, _FINE)
    return pygame.transform.smoothscale(surface, (CARD_WIDTH, CARD_HEIGHT))


def paint(scene: Scene, outcome: str, caption: str | None = None) -> Array:
    """`[height, WIDTH, 3]` bytes. A caption adds a band below the table."""
    height = HEIGHT if caption is None else HEIGHT + _BAND
    table = pygame.Surface((WIDTH, height), 0, 32, _RGB_MASKS)
    table.fill(FELT, (0, 0, WIDTH, HEIGHT))
    table.fill(_BAND_COLOUR, (0, HEIGHT, WIDTH, _BAND))
    for item in scene:
        if isinstance(item, Caption):
            for shape in shapes_of(item):
                _draw(table, shape._replace(x=item.x, y=item.y))
        elif not isinstance(item, Move):
            table.blit(_picture_of(isinstance(item, Card), item[2:]), (item.x, item.y))
    _draw(table, banner(outcome))
    if caption:
        _draw(table, Text(caption, WIDTH / 2, HEIGHT + _BAND / 2, 17, WHITE))
    # Cards blend 20 times as fast on four bytes a pixel, so only the result is packed into three.
    pixels = np.empty((height, WIDTH, 3), np.uint8)
    _pack(np.asarray(table.get_buffer()).view(np.uint32), pixels.reshape(-1))
    return pixels


@kernel
def _pack(pixels: Array, out: Array) -> None:
    """pygame's own conversions take three times as long, or more."""
    for i in range(len(pixels)):
        at = np.uint64(3 * i)
        out[at] = pixels[i] >> 16
        out[at + np.uint64(1)] = pixels[i] >> 8
        out[at + np.uint64(2)] = pixels[i]


class Window:
    """Once a person has closed it, it shows nothing more and no longer slows the game."""

    def __init__(self, title: str, fps: float) -> None:
        pygame.display.init()
        self._window: pygame.Window | None = pygame.Window(title, (WIDTH, HEIGHT))
        self._pause = 1 / fps

    @property
    def visible(self) -> bool:
        """False when closed, and on a machine with no display."""
        return self._window is not None and pygame.display.get_driver() not in (
            "offscreen",
            "dummy",
        )

    def show(self, frame: Array) -> None:
        if self._window is None:
            return
        picture = pygame.image.frombytes(frame.tobytes(), (WIDTH, HEIGHT), "RGB")
        self._window.get_surface().blit(picture, (0, 0))
        self._window.flip()
        until = time.monotonic() + self._pause
        while self.visible and time.monotonic() < until:
            if pygame.event.wait(20).type in (pygame.QUIT, pygame.WINDOWCLOSE):
                self.close()

    def close(self) -> None:
        if self._window is not None:
            self._window.destroy()
            self._window = None
