"""Looking through an owner's projects, for conversations and for text."""
