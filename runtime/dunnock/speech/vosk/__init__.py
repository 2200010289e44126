"""The recognizer for other languages and 32-bit boards."""
