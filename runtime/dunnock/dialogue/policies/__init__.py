"""Predicts the next action from rules, stories and a learned policy."""
