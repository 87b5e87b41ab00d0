"""People, their tokens and their invitations."""
