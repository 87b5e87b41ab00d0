"""Groups, members and messages; the event log and the hub."""
