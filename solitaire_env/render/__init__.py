"""Pictures of positions. pygame is imported only when a frame is asked for."""
