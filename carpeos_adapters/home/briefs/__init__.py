"""Keeps each project's brief ready, so that the recall hook answers without opening the store."""
