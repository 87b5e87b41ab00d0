"""Real agents on a real server, set up as an admin would and pointed at the scripted model.

with KeyedModelServer() as model, server_with_agents(tmp_path) as server:
    admin = server.set_up()
    set_up_agent(admin, "claude", model)
    run = Chat(server, "claude").finish("[[say hello]]")

`scripts/with-agents` installs the agents.
"""

import asyncio
import json
import os
import pty
import re
import select
import shutil
import subprocess
import termios
import time
from contextlib import suppress
from pathlib import Path

import psutil

from gonggong.runner.agents import Agents
from tests.harness.model_server import LIMITED, Handler, ModelServer, plan
from tests.harness.server import Server

INSTALLED = Path(__file__).parents[2] / ".cache" / "real-agents" / "agents"
KEY = "sk-sample-key-for-the-scripted-model"

# For each agent: a provider, its model, and another model. Codex offers its file tool only to a model that it knows.
SET_UPS = {
    "opencode": ("deepseek", "deepseek-v4-pro", "deepseek-flash"),
    "claude": ("anthropic-compatible", "sample-small", "sample-large"),
    "codex": ("responses-compatible", "gpt-5.5", "sample-large"),
    "qwen": ("openai-compatible", "qwen3.7-plus", "sample-large"),
    "gemini": ("gemini", "gemini-3.8-flash", "gemini-3.5-flash-lite"),
}


def server_with_agents(folder, **options):
    assert INSTALLED.is_dir(), "run these tests with make test-agents"
    server = Server(folder, **options)
    (server.data / "agents").symlink_to(INSTALLED)
    if node := shutil.which("node"):
        server.env["PATH"] = os.pathsep.join([str(Path(node).parent), server.env["PATH"]])
    (scratch := server.folder / "tmp").mkdir()
    server.env |= {"TMPDIR": str(scratch), "SHELL": shutil.which("bash")}
    return server


def credentials(agent, model_server, **changes):
    provider, model, _ = SET_UPS[agent]
    return {"provider": provider, "key": KEY, "base_url": f"{model_server.url}/v1", "model": model} | changes


def set_up_agent(admin, agent, model_server, **changes):
    admin.post(f"/machines/{admin.machine()['id']}/agents/{agent}/setup", **credentials(agent, model_server, **changes))


def on_a_screen(command, sign, env, cwd):
    """Runs a full-screen program until it draws the sign, and then ends it."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 120))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    program = psutil.Popen(command, env=env | {"TERM": "xterm"}, cwd=cwd, start_new_session=True, **streams)
    deadline, screen = time.monotonic() + 60, b""
    try:
        while sign not in screen:
            assert time.monotonic() < deadline, screen[-2000:]
            if select.select([ours], [], [], 0.1)[0]:
                screen += (drawn := os.read(ours, 65536))
                if b"\x1b[6n" in drawn:  # it asks where the cursor is
                    os.write(ours, b"\x1b[1;1R")
    finally:
        family = [program, *program.children(recursive=True)]
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
        psutil.wait_procs(family, timeout=10)
        os.close(ours)
        os.close(theirs)


class Chat:
    """A group with one bot in it, and the admin who owns the bot."""

    def __init__(self, server, agent, **fields):
        self.server, self.admin, self.agent = server, server.admin, agent
        self.group = self.admin.create_group()
        self.bot = self.admin.add_bot(self.group, "dev", agent, **fields)
        self.folder = Path(self.admin.seat(self.group, self.bot)["workspace"]["path"])

    def ask(self, script):
        return self.admin.ask(self.group, f"@dev {script}")

    def finish(self, script, decision="once"):
        return self.admin.finish(self.ask(script), decision, timeout=120)

    def steps(self, run, kind):
        return [step for step in self.admin.all(f"/runs/{run['id']}/steps") if step["kind"] == kind]

    def in_terminal(self, model_server, words):
        """Begins a conversation with the agent's own command line, in the workspace and with the bot's settings."""
        launch = asyncio.run(Agents(self.server.data, lambda: None).launch(self.agent, ""))
        modules, url = INSTALLED / self.agent / "node_modules", f"{model_server.url}/v1"
        provider = f'{{name="sample",base_url="{url}",wire_api="responses",env_key="OPENAI_API_KEY"}}'
        trusted = f'projects={{"{self.folder}"={{trust_level="trusted"}}}}'
        settings = ["model_provider=gonggong", f"model_providers.gonggong={provider}", trusted]
        command = {
            "opencode": [modules / ".bin/opencode", "run", "--title", words],
            "claude": [next(modules.glob("@anthropic-ai/claude-agent-sdk-*/claude"), None), "--print"],
            "codex": [modules / ".bin/codex", *(f"--config={setting}" for setting in settings)],
            "qwen": [modules / ".bin/qwen", "--auth-type", "openai", "--prompt"],
        }[self.agent]
        env = launch.env | self.server.env
        env["PATH"] = os.pathsep.join([str(INSTALLED / "node/bin"), env["PATH"]])
        where = {"cwd": self.folder, "env": env}
        if self.agent == "codex":  # it does not list what `codex exec` began
            on_a_screen([*command, words], b"state=done", **where)
        else:
            subprocess.run([*command, words], stdin=subprocess.DEVNULL, timeout=120, check=True, **where)

    def processes(self):
        """Whatever runs in the workspace: the agent and its commands."""
        found = psutil.process_iter(["cwd", "name", "cmdline"])
        return [process for process in found if process.info["cwd"] == str(self.folder)]


class KeyedModelServer(ModelServer):
    """The scripted model, which here insists on `KEY` and also speaks Google's API."""

    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = KeyedHandler

    def models_asked(self, words):
        """The models that were given tools and a conversation with these words in it."""
        return {body["model"] for body in self.requests if body.get("tools") and words in json.dumps(body)}


class KeyedHandler(Handler):
    def do_POST(self):  # noqa: N802
        google = re.match(r"/v1beta/models/([^:]+):(stream)?", self.path)
        if not any(KEY in self.headers.get(name, "") for name in ("Authorization", "X-Api-Key", "X-Goog-Api-Key")):
            self.read_body()
            # As in providers' own refusals, the status is not repeated in the words.
            refusal = (400, "API key not valid.") if google else (401, "Authentication Fails, Your api key is invalid")
            self.answer(refusal[0], {"error": {"type": "authentication_error", "message": refusal[1]}})
        elif google:
            self.answer_as_google(google[1], stream=bool(google[2]))
        else:
            super().do_POST()

    def read_body(self):
        return self.rfile.read(int(self.headers["Content-Length"]))

    def answer_as_google(self, model, stream):
        raw = self.read_body()
        body = {"model": model, **as_chat(json.loads(raw))}
        self.server.requests.append(body)
        reply = plan(body, len(raw))
        if reply.status == LIMITED:
            return self.refuse_as_limited()
        if reply.status != 200:
            return self.answer(reply.status, {"error": {"message": f"scripted HTTP {reply.status}"}})

        def chunk(parts, **ending):
            candidate = {"content": {"role": "model", "parts": parts}, **ending}
            return {"candidates": [candidate], "usageMetadata": reply.usage("promptTokenCount", "candidatesTokenCount")}

        if not stream:
            return self.answer(200, chunk([{"text": reply.text}], finishReason="STOP"))
        self.answer(200)
        if reply.thought:
            self.send_event(chunk([{"text": reply.thought, "thought": True}]))
        for text in reply.stream():
            self.send_event(chunk([{"text": text}]))
        last = {"text": ""}
        if call := reply.call:
            last = {"functionCall": {"id": call["id"], "name": call["name"], "args": json.loads(call["arguments"])}}
        return self.send_event(chunk([last], finishReason="STOP"))

    def send_event(self, event):
        self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())


def as_chat(request):
    """A request to Google's API, in the shape of Chat Completions."""
    messages = []
    for content in request["contents"]:
        messages.append({"role": content.get("role"), "content": content["parts"]})
        for result in filter(None, (part.get("functionResponse") for part in content["parts"])):
            call = re.search(r"call_step\w+", result["id"])[0]
            messages.append({"tool_call_id": call, "content": json.dumps(result["response"])})
    declared = [tool for group in request.get("tools", []) for tool in group.get("functionDeclarations", [])]
    tools = [{"parameters": tool.get("parametersJsonSchema"), **tool} for tool in declared]
    return {"messages": messages, "tools": tools}
