"""The WordPress side: running WP-CLI, PHP serialization, WXR."""
