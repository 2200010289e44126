"""Finds out whether an assistant works on this machine: `doctor` and `selftest`."""
