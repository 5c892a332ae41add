"""The local page behind `carpeos ui`, and the review queue that it shares with `carpeos review`."""
