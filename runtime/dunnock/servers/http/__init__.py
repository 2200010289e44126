"""The HTTP server: Rasa's API, the robot's additions to it, and the inspector."""
