"""Audio in and out, recognizers and the voice loop."""
