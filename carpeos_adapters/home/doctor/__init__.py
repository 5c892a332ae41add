"""The checks behind `carpeos doctor`. None of them makes a home, and none stops the others by failing."""
