"""The event store, the cache and the files beneath them."""
