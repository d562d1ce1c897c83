"""Errors, files and migrations, which know no game."""
