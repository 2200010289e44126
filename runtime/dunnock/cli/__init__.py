"""The dunnock command."""
