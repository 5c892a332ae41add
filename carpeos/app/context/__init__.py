"""What agents are told: one selector, and the brief, reminder and pack that are made from it."""
