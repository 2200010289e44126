"""Contextual biasing: makes a recognizer favour the project's own sentences and values."""
