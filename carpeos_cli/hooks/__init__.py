"""What hosts run. A hook exits 0 whatever happens, and imports as little as it can."""
