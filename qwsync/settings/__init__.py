"""What the operator sets once: qwsync.toml and decisions.toml."""
