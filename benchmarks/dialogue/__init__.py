"""Benchmarks of the dialogue engine: agreement with Rasa, speed, memory and training time."""
