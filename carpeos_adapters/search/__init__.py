"""The search index: words, meaning, and how the two are weighed."""
