"""Trains and measures the offline encoder. See docs/model-card.md."""
