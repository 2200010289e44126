"""How the cost of each feature grows with its job."""
