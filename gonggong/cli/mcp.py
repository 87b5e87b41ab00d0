import os
from pathlib import Path
from urllib.parse import urlsplit

import click

from gonggong.doors.mcp.arguments import listing
from gonggong.doors.mcp.tools import Tools
from gonggong.protocol.addresses import is_exposed
from gonggong.runner.tools.mcp_stdio import StdioServer


@click.command()
@click.option("--url", envvar="GONGGONG_URL", default="http://127.0.0.1:8000", show_default=True, help="The server.")
@click.option(
    "--files",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="A folder whose files may be sent; repeat it for more. Default: the current one, unless it holds your home.",
)
@click.option("--allow-http", is_flag=True, help="Accept that others on the network could read the token.")
def mcp(url: str, files: tuple[Path, ...], allow_http: bool) -> None:
    """Serve MCP tools to an outside agent, over stdio. GONGGONG_TOKEN holds the API token."""
    token = os.environ.get("GONGGONG_TOKEN", "").strip()
    if not (token and token.isascii() and token.isprintable()):
        raise click.ClickException("Set GONGGONG_TOKEN to an API token. You can make one in your account's settings.")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username
    except ValueError:
        usable = False
    if not usable:
        raise click.BadParameter("give the server's address, such as https://chat.example.com.", param_hint="--url")
    if is_exposed(url) and not allow_http:
        raise click.ClickException(f"{url} is plain HTTP. Use https, or add --allow-http if you trust the network.")
    here = [] if Path.home().resolve().is_relative_to(Path.cwd()) else [Path.cwd()]
    tools = Tools(url.rstrip("/"), token, list(files) or here)
    StdioServer(lambda: {"ok": True, "tools": listing()}, tools.call).serve()
