"""Reads the histories that coding agents save, and turns them into `Turn` values."""
