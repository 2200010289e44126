"""Benchmarks of the voice loop."""
