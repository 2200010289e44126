"""The learned models: tokens in, intent probabilities and entity tags out."""
