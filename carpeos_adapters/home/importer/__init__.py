"""`carpeos import`: from history files to turns in the right zones."""
