"""What is known of languages without any model: tokens, numbers, quantities, yes and no."""
