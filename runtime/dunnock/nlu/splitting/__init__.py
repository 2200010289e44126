"""Finds the separate commands in one sentence."""
