"""The short name and the Gymnasium id of each shipped game."""

from solitaire_env.core.registry import register

# A game's module has the short name, with underscores.
SHIPPED = {
    "pyramid": "solitaire/PyramidBuilder-v0",
    "scorpion": "solitaire/TriangleScorpion-v0",
    "play-or-discard": "solitaire/PlayOrDiscard-v0",
    "klondike": "solitaire/Klondike-v0",
    "golf": "solitaire/Golf-v0",
    "tripeaks": "solitaire/TriPeaks-v0",
    "black-hole": "solitaire/BlackHole-v0",
    "vegas": "solitaire/Vegas-v0",
}


def register_shipped() -> None:
    """Add these games. Each one's module is imported on first use."""
    for name, env_id in SHIPPED.items():
        register(name, env_id, f"{__package__}.{name.replace('-', '_')}")
