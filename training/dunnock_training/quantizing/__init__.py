"""The parts of an export: converting graphs, calibrating them and checking the result."""
