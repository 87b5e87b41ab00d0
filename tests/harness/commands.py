"""Running `gonggong` as a server's operator would."""

import hashlib
import subprocess


def operate(server, *arguments, status=0, env=None):
    """All that the command prints. It has the server's environment and data folder."""
    command = [*server.program, arguments[0], "--data", server.data, *arguments[1:]]
    ended = subprocess.run(
        command, env=server.env | (env or {}), cwd=server.home, capture_output=True, text=True, timeout=170
    )
    output = ended.stdout + ended.stderr
    assert (ended.returncode, "Traceback" in output) == (status, False), output
    return output


def contents(folder):
    """A digest of every file beneath it, less the locks."""
    files = (file for file in folder.rglob("*") if file.is_file() and not file.name.endswith("lock"))
    return {str(file.relative_to(folder)): hashlib.sha256(file.read_bytes()).hexdigest() for file in files}
