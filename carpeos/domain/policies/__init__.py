"""All that reads language. What a policy finds is recorded under its name, so status never depends on this code."""
