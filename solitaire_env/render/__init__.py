"""Pictures of a position: SVG, RGB frames and a window."""
