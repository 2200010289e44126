"""From a parse to replies and effects. Start reading at `turn.py`, then `execution.py`."""
