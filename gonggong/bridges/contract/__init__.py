"""All that an adapter and the core know of each other. No Django here."""
