"""The control API: how things stand, and sending through an IM connection."""
