"""Agents from names, files, models and functions."""
