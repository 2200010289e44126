"""A reader for each kind of file in a project."""
