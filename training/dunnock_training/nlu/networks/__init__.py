"""DIET, HERMIT and their layers, in TensorFlow."""
