"""Device profiles that ship with Dunnock."""
