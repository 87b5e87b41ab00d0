"""The handlers of the HTTP API. Each takes the fake and a call, and gives the answer or raises `Refused`."""
