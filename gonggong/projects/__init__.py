"""An owner's projects, and the conversations and text in them."""
