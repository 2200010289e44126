"""The branches that a turn may take off its main path: forms, questions, stops and the like."""
