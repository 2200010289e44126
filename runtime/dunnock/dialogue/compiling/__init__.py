"""Turns written rules and stories into what the policies look up, and checks them."""
