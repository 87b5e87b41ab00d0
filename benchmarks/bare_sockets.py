"""The least that a server can do: it prints its port, and passes on what one socket says to all the others."""

import asyncio
from contextlib import suppress

from websockets import ConnectionClosed
from websockets.asyncio.server import ServerConnection, broadcast, serve


async def attend(connection: ServerConnection) -> None:
    await connection.send('[{"type": "ready"}]')
    with suppress(ConnectionClosed):
        async for frame in connection:
            broadcast(connection.server.connections - {connection}, frame)


async def main() -> None:
    async with serve(attend, "127.0.0.1", 0, compression=None) as server:
        print(next(iter(server.sockets)).getsockname()[1], flush=True)
        await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
