"""Detectors on the microphone's stream: speech, its end, the wake word and the robot's own echo."""
