"""Memory as files for people and other tools. They are projections, and are never read back."""
