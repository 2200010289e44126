"""Whether the speaker wants a command carried out: negation, doubt and urgency."""
