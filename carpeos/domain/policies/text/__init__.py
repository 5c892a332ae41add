"""How people write to coding agents: whose words they are, where they divide, and what they do."""
