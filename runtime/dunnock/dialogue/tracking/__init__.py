"""What is remembered of each conversation."""
