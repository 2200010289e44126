"""A project as typed records: its domain, config, examples and stories."""
