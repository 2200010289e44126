"""The assistants that ship with Dunnock."""
