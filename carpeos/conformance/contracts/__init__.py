"""One module for each port, as `spec/ports.md` states it."""
