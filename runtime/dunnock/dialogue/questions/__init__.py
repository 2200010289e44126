"""The questions that the robot asks, and how it reads the answers."""
