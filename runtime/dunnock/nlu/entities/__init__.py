"""From tagged words to entities with values."""
