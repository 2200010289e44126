"""Accuracy on public data sets, always from a quantized bundle run through the runtime."""
