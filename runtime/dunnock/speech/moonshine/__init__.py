"""The default recognizer, for English."""
