"""Training the NLU: DIET, the linear model beside it, and the tables that both read."""
