"""A project's examples as batches of tensors."""
