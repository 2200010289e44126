"""Scoring a bundle on labelled text, stories and recordings."""
