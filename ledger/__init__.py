"""A track record for football probability forecasts that a sceptic can check."""
