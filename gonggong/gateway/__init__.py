"""The server as bound machines meet it: their socket, their HTTP, and the copy of gonggong that they install."""
