"""Gathers all that a board needs for an offline install."""
