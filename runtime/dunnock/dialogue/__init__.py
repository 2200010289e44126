"""Parse record in; actions, replies and effects out."""
