"""Runs one turn of a real client against a scripted model, in a network namespace that has only loopback."""
