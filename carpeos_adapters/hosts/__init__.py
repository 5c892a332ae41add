"""What coding agents send to hooks, and how they are wired up. Hooks import from here, so this file imports nothing."""
