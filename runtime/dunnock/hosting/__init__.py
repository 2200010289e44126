"""What keeps an assistant running: finding it, loading it, and replacing it by an update."""
