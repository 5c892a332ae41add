"""Use cases, written against the ports. Each takes the `Zone` that it works on."""
