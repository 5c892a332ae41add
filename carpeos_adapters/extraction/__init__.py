"""Extractors that need more than the rules: the offline encoder, and language models."""
