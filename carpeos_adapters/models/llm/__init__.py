"""The extractor that asks a language model."""
