"""A conversation's slots, active form and history, kept up to date from its events."""
