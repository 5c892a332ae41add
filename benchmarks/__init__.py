"""What CarpeOS costs in time, memory and disk. `make bench` runs them all; `docs/figures.md` has the results."""
