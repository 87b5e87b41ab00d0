"""A bot as an A2A agent. Only `views` is loaded at the start: the rest import the SDK, and so protobuf."""
