"""What a server and a machine say to each other: orders, reports and calls. No Django here."""

VERSION = 1
HEARTBEAT_SECONDS = 10
