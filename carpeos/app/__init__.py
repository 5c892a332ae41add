"""Use cases, written against the ports. Each takes the parts that it needs, and `Memory` puts them together."""
