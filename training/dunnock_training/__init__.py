"""Training and export. Needs TensorFlow; the runtime never imports this package."""
