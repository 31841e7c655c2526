"""The network, its serialization and its export."""
