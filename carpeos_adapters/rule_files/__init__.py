"""A checkout's own rule files: which there are, what they say, and which of them the person follows."""
