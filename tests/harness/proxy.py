"""A small reverse proxy that ends TLS. Like a plain nginx, it replaces Host and appends to X-Forwarded-For."""

import asyncio
import ssl
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


def _certificate(file):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=sample proxy")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + private)


class Proxy:
    """Set `upstream` to the server's port. Clients verify it with `trust`, and send one request a connection.

    It also listens without TLS at `plain_url`, and sends X-Forwarded-Proto while `tells_scheme` is set.
    """

    def __init__(self, folder):
        _certificate(file := folder / "proxy.pem")
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(file)
        self.trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self.trust.load_verify_locations(file)
        self.upstream, self.tells_scheme = None, False
        ready = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=[self._serve(context, ready)], daemon=True)
        self._thread.start()
        ready.wait()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    async def _serve(self, context, ready):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        listener = await asyncio.start_server(self._forward, "127.0.0.1", 0, ssl=context)
        self.url = f"https://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
        plain = await asyncio.start_server(self._forward, "127.0.0.1", 0)
        self.plain_url = f"http://127.0.0.1:{plain.sockets[0].getsockname()[1]}"
        ready.set()
        await self._stop.wait()
        listener.close()
        plain.close()

    async def _forward(self, from_client, to_client):
        first, *lines = (await from_client.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}
        callers = filter(None, [headers.get("x-forwarded-for"), to_client.get_extra_info("peername")[0]])
        headers |= {"host": f"127.0.0.1:{self.upstream}", "x-forwarded-for": ", ".join(callers)}
        if self.tells_scheme:
            headers["x-forwarded-proto"] = "https" if to_client.get_extra_info("ssl_object") else "http"
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self.upstream)
        to_server.write("\r\n".join([first, *(f"{name}: {value}" for name, value in headers.items()), "", ""]).encode())
        await asyncio.gather(_pipe(from_client, to_server), _pipe(from_server, to_client))


async def _pipe(reader, writer):
    with suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
    writer.close()
