"""A project's custom actions: how they are written, loaded and called."""
