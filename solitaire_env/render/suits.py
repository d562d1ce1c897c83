"""The four suit symbols as polygons, so that no font has to have them."""

from math import cos, pi, sin

Polygon = list[tuple[float, float]]  # within a square from -1 to 1, y downwards


def _circle(x: float, y: float, radius: float) -> Polygon:
    return [(x + radius * cos(i * pi / 16), y + radius * sin(i * pi / 16)) for i in range(32)]


def _heart(top: float, bottom: float) -> Polygon:
    """Two lobes at `top` that meet in a point at `bottom`."""
    points = []
    for t in (i * pi / 24 for i in range(48)):
        rise = 13 * cos(t) - 5 * cos(2 * t) - 2 * cos(3 * t) - cos(4 * t)  # from -17 to 12
        points.append((0.95 * sin(t) ** 3, top + (bottom - top) * (12 - rise) / 29))
    return points


_STEM: Polygon = [(-0.08, 0.1), (0.08, 0.1), (0.14, 0.7), (0.4, 1), (-0.4, 1), (-0.14, 0.7)]
_LEAVES = [_circle(0, -0.55, 0.44), _circle(-0.53, 0.2, 0.44), _circle(0.53, 0.2, 0.44)]

SYMBOLS: list[list[Polygon]] = [
    [*_LEAVES, _circle(0, 0, 0.22), _STEM],
    [[(0, -1), (0.78, 0), (0, 1), (-0.78, 0)]],
    [_heart(-0.9, 1)],
    [_heart(0.6, -1), _STEM],
]
