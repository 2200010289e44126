"""Removes fillers and applies self-corrections, before any model reads the text."""
