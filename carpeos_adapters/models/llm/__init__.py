"""The reader, and the ways of reaching a language model."""
