"""Rasa 3 project files, read into typed objects."""
