"""Trains a project several times: cross-validation, comparisons and learning curves."""
