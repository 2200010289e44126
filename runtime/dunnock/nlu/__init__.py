"""Text in, parse record out."""
