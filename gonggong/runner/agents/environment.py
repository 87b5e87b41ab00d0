"""What a child process may know of our environment. Anything not named here stays with us."""

import os
from collections.abc import Iterable

from gonggong.runner.masking import learn

_PROXY = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_SHARED = (
    *("PATH", "HOME", "USER", "LOGNAME", "SHELL", "TMPDIR", "TZ"),
    *("LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_COLLATE", "LC_MESSAGES", "LC_TIME"),
    *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"),
    *_PROXY,
    *(name.lower() for name in _PROXY),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO"),
    "SSH_AUTH_SOCK",
)
_INSTALLER_PREFIXES = ("NPM_CONFIG_", "CONDA", "MAMBA")


def inherited(names: Iterable[str]) -> dict[str, str]:
    """Whatever is handed to a child can come back in its output, so its secrets are masked from now on."""
    variables = {name: value for name in names if (value := os.environ.get(name))}
    learn(variables.items())
    return variables


def for_agent() -> dict[str, str]:
    return {"PATH": os.defpath} | inherited(_SHARED)


def for_installer() -> dict[str, str]:
    """Also the settings that lead npm and micromamba to the user's own mirror."""
    settings = (name for name in os.environ if name.upper().startswith(_INSTALLER_PREFIXES))
    return for_agent() | inherited([*settings, "NPM_TOKEN", "NODE_AUTH_TOKEN"])
