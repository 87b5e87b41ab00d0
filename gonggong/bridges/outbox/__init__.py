"""From the event log to a chat: durable, in order, and within the platform's limits."""
