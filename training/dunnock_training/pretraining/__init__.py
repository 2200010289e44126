"""Distils a sentence encoder into the word table and encoder that English projects start from."""
