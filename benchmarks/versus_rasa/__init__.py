"""Dunnock and Rasa, timed side by side."""
