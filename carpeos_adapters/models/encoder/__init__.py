"""The extractor that runs on a local sentence encoder."""
