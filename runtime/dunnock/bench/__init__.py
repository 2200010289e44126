"""What each quantization costs and gains, measured on the machine that runs it."""
