"""Trains the dialogue policies: rules, memoization, TED, REDP and the LSTM."""
