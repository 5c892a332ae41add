"""Remotes: a folder, an S3-compatible store, and the Worker in `examples/worker`."""
