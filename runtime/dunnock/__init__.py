"""Dunnock: an offline voice assistant for small robots."""
