"""A reader written from spec/ alone. It imports nothing of CarpeOS."""
