"""Loads a library without the optional parts that we never use, which would take a sixth of the server's memory."""

import sys
from contextlib import suppress
from importlib import import_module

UNUSED = {
    "daphne.server": ["OpenSSL", "cryptography", "cbor2", "msgpack"],  # TLS and WAMP
    "httpx": ["httpx._main"],  # its command line
    "rest_framework.compat": ["django.contrib.postgres", "requests", "pygments"],  # fields, test client, browsable API
}


def preload(library: str) -> None:
    """Call it before any thread starts: meanwhile, those parts seem not to be installed."""
    hidden = [name for name in UNUSED[library] if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    with suppress(ImportError):  # a version that needs one of them is left to the ordinary import
        import_module(library)
    for name in hidden:
        del sys.modules[name]
