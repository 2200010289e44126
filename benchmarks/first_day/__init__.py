"""Projects as they are on their first day: a dozen intents with five to ten examples each."""
