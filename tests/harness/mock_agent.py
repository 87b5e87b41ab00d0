"""A scripted ACP agent that starts fast and can misbehave. Run it as ``[sys.executable, path]``.

The last text block of a prompt is the script: ``[[verb argument]]`` directives, anywhere in it, obeyed in order.
With no directive the reply is "ok".

    [[say TEXT]]            say TEXT
    [[think TEXT]]          emit TEXT as a thought
    [[slow N SECONDS]]      say "word0 ", "word1 ", ... SECONDS apart
    [[big N]]               say N characters in one chunk
    [[sleep SECONDS]]       be silent
    [[wait PATH]]           be silent until PATH exists
    [[touch PATH]]          create PATH, unasked and unreported
    [[plan A | B | C]]      report a plan; "+A" is completed and ">B" in progress
    [[usage USED SIZE]]     report context usage (SIZE defaults to 200000)
    [[tokens IN OUT]]       answer the prompt with these counts, however it ends
    [[cost AMOUNT UNIT]]    report the session's cost so far (UNIT defaults to USD)
    [[read PATH]]           a read step, unasked
    [[run COMMAND]]         ask, then run COMMAND in a step; its output streams as Codex's does
    [[write PATH TEXT]]     ask, then write TEXT; the diff is only in the tool call, as with Codex
    [[prompt]]              say the prompt's text blocks, as a JSON list
    [[images]]              say the prompt's image blocks, as a JSON list of {type, size}
    [[mcp TOOL JSON]]       ask as Claude does, then call TOOL on the session's first MCP server
    [[question TEXT | A | B]]  ask people through the MCP tool `ask`; with no options the answer is free text
    [[questions JSON]]      the same for a list of {text, kind, options}
    [[elicit TEXT | A | B]] ask as Claude's own tool does, in an elicitation form
    [[form JSON]]           send elicitation/create with these parameters
    [[propose TEXT]]        ask for approval of TEXT as a plan
    [[commands A B]]        advertise these commands
    [[servers]]             say the session's MCP servers as JSON
    [[steered]]             be silent until a steering message comes
    [[mode MODE]]           be silent until the session is in MODE
    [[pid]] [[cwd]] [[env]] say the process id, the session's folder, or the environment as JSON
    [[settings]]            say the session's id, mode and model as JSON
    [[recall WORD]]         say "recall=yes" if WORD was in an earlier prompt of the session, else "recall=no"
    [[end REASON]]          end the turn with that stop reason
    [[error TEXT]]          answer with an internal error
    [[limit PATH TEXT]]     the same unless PATH exists, as a provider's limit that is later lifted
    [[auth]]                answer with ACP's authentication error
    [[crash CODE TEXT]]     write TEXT to stderr and exit with CODE

A script that ends on run, write, mcp or a question finishes with "result: OUTPUT". To "ask" is to ask the runner, which
asks a person only if its policy says so. A denial says "denied" and ends the turn.
A steering message is a script too, obeyed after the directive under way. A prompt whose first block names an advertised
command is that command: /compact silently brings the context usage to 40000; any other says "ran" and the block.
Paths are relative to the session's folder. Misbehaviour:

    [[deaf]]                from now on ignore cancel, SIGTERM and the end of input
    [[scribble PATH]]       append to PATH for ever
    [[orphan PATH]]         leave a double-forked sleeper in a session of its own, and write its pid to PATH
    [[daemon PATH]]         the same, with an empty environment
    [[huge N]]              a tool result of N characters on one line
    [[update JSON]]         send JSON as a session update
    [[ask JSON]]            request permission with these parameters, and say the outcome as JSON
    [[withdraw PATH]]       request permission, and take the request back once PATH exists
    [[raw TEXT]]            write TEXT as a line of stdout
    [[later PATH FILE]]     go on; once PATH exists, write FILE to stdout and delete it
    [[noise N]]             write N bytes to stderr

MOCK_AGENT_HOME names a folder that keeps sessions as ID.jsonl, a line for each prompt (the list of its text blocks).
ID.cwd names a session's folder. Without it a session is lost with its process.
The modes are auto and ask; the models, mock-small and mock-large.
MOCK_AGENT_QUIRKS is a comma-separated list of:

    steering                offer _session/steering
    steering-too-late       offer it, but always answer promptRequired
    no-images               do not offer image prompts
    commands                advertise the commands compact and review
    load-only, no-resume    offer only session/load, or no way to resume
    replay                  send 20 old updates before answering a resume (a load always does)
    false-resume            resume an unknown session, then refuse its prompts without a word
    crash-on-resume         exit when asked to resume
    signed-out              answer session/new and resumes with the authentication error
    hang                    never answer initialize, having written this process's id to ./hung.pid
    old-settings            offer modes and models the older way, not as config options
    stuck-mode              accept a change of mode without making it
    deny-cancels            end the turn as cancelled after a denial, as Codex does
    leave-commands          leave a command running after cancel, as Codex does
"""

import base64
import itertools
import json
import os
import queue
import re
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

DIRECTIVE = re.compile(r"\[\[([a-z]+)(?: (.*?))?\]\](?!\])", re.DOTALL)
HOME = os.environ.get("MOCK_AGENT_HOME")
QUIRKS = os.environ.get("MOCK_AGENT_QUIRKS", "").split(",")
CHOICES = {"mode": ["auto", "ask"], "model": ["mock-small", "mock-large"]}
OPTIONS = [
    {"optionId": f"option-{kind}", "name": kind, "kind": kind}
    for kind in ("allow_always", "reject_always", "reject_once", "allow_once")
]

ids = itertools.count(1)
answers = {}
sessions = {}
writing = threading.Lock()
deaf = threading.Event()


class RpcError(Exception):
    """Its arguments are a JSON-RPC code and message."""


class TurnOver(Exception):
    """Its argument is the stop reason."""


def write_line(line):
    with writing, suppress(BrokenPipeError):
        sys.stdout.buffer.write(line.encode() + b"\n")
        sys.stdout.buffer.flush()


def send(**message):
    write_line(json.dumps({"jsonrpc": "2.0", **message}))


def text_content(text):
    return [{"type": "content", "content": {"type": "text", "text": text}}]


class Session:
    def __init__(self, session_id, cwd):
        self.id = session_id
        self.cwd = Path(cwd)
        self.log = Path(HOME, f"{session_id}.jsonl") if HOME else None
        self.known = bool(self.log and self.log.exists())
        self.prompts = [json.loads(line) for line in self.log.read_text().splitlines()] if self.known else []
        self.settings = {name: values[0] for name, values in CHOICES.items()}
        self.cancelled = threading.Event()
        self.command = None
        self.commands = []
        self.servers = []
        self.usage = None
        self.steers = None  # a list while a prompt is under way
        self.steering = threading.Lock()
        sessions[session_id] = self

    def record(self, line):
        if self.log:
            self.log.parent.mkdir(parents=True, exist_ok=True)
            with self.log.open("a") as log:
                log.write(line)

    def hear(self, prompt):
        blocks = [block["text"] for block in prompt if block["type"] == "text"]
        self.prompts.append(blocks)
        self.record(json.dumps(blocks) + "\n")
        return Turn(self, blocks, [block for block in prompt if block["type"] == "image"])

    def advertise(self, names):
        self.commands = names
        listed = [{"name": name, "description": f"Sample {name}"} for name in names]
        self.update("available_commands_update", availableCommands=listed)

    def offer(self):
        if "old-settings" in QUIRKS:
            return {
                "modes": {"currentModeId": "auto", "availableModes": [{"id": v, "name": v} for v in CHOICES["mode"]]},
                "models": {"availableModels": [{"modelId": v, "name": v} for v in CHOICES["model"]]},
            }
        options = [
            {"id": name, "name": name, "category": name, "type": "select", "currentValue": self.settings[name]}
            | {"options": [{"value": value, "name": value} for value in values]}
            for name, values in CHOICES.items()
        ]
        return {"configOptions": options}

    def choose(self, name, value):
        if value not in CHOICES[name]:
            raise RpcError(-32602, f"Unknown {name}")
        if name != "mode" or "stuck-mode" not in QUIRKS:
            self.settings[name] = value

    def update(self, update, /, **fields):
        send(method="session/update", params={"sessionId": self.id, "update": {"sessionUpdate": update, **fields}})

    def cancel(self):
        if deaf.is_set():
            return
        self.cancelled.set()
        if self.command and self.command.poll() is None and "leave-commands" not in QUIRKS:
            with suppress(ProcessLookupError):
                os.killpg(self.command.pid, signal.SIGKILL)


class Turn:
    """Each do_VERB method is a directive. One that returns text has a result to tell if it comes last."""

    def __init__(self, session, blocks, images=()):
        self.session = session
        self.blocks = blocks
        self.images = images

    def play(self):
        if (name := self.blocks[0].partition(" ")[0])[:1] == "/" and name[1:] in self.session.commands:
            self.do_usage("40000") if name == "/compact" else self.do_say(f"ran {self.blocks[0]}")
            return "end_turn"
        script = [found for found in DIRECTIVE.findall(self.blocks[-1]) if hasattr(self, f"do_{found[0]}")]
        result = None
        try:
            for verb, argument in script or [("say", "ok")]:
                result = getattr(self, f"do_{verb}")(argument)
                self.do_sleep(0)
                self.obey_steers()
        except TurnOver as over:
            return over.args[0]
        if result is not None:
            self.do_say(f"result: {result}")
        return "end_turn"

    def obey_steers(self):
        while self.session.steers:
            if (stop_reason := self.session.hear(self.session.steers.pop(0)).play()) != "end_turn":
                raise TurnOver(stop_reason)

    def open_call(self, kind, title, **fields):
        call = f"call-{next(ids)}"
        self.session.update("tool_call", toolCallId=call, kind=kind, title=title, status="pending", **fields)
        return call

    def update_call(self, call, status, **fields):
        self.session.update("tool_call_update", toolCallId=call, status=status, **fields)

    def request(self, method, params):
        request = f"ask-{next(ids)}"
        answers[request] = queue.SimpleQueue()
        send(id=request, method=method, params={"sessionId": self.session.id, **params})
        return request

    def request_permission(self, params):
        return self.request("session/request_permission", {"options": OPTIONS, **params})

    def need_permission(self, call):
        outcome = answers[self.request_permission({"toolCall": {"toolCallId": call}})].get()["result"]["outcome"]
        if outcome["outcome"] == "cancelled":
            raise TurnOver("cancelled")
        if not outcome["optionId"].startswith("option-allow"):
            self.update_call(call, "failed")
            if "deny-cancels" in QUIRKS:
                raise TurnOver("cancelled")
            self.do_say("denied")
            raise TurnOver("end_turn")

    def do_say(self, text):
        self.session.update("agent_message_chunk", content={"type": "text", "text": text})

    def do_think(self, text):
        self.session.update("agent_thought_chunk", content={"type": "text", "text": text})

    def do_slow(self, argument):
        count, seconds = argument.split()
        for number in range(int(count)):
            self.do_say(f"word{number} ")
            self.do_sleep(seconds)

    def do_big(self, count):
        self.do_say("x" * int(count))

    def do_sleep(self, seconds):
        if self.session.cancelled.wait(float(seconds)):
            raise TurnOver("cancelled")

    def do_wait(self, path):
        while not (self.session.cwd / path).exists():
            self.do_sleep(0.01)

    def do_touch(self, path):
        (self.session.cwd / path).touch()

    def do_plan(self, argument):
        statuses = {"+": "completed", ">": "in_progress"}
        entries = [
            {"content": entry.lstrip("+>"), "priority": "medium", "status": statuses.get(entry[:1], "pending")}
            for entry in map(str.strip, argument.split("|"))
        ]
        self.session.update("plan", entries=entries)

    def do_usage(self, argument):
        used, _, size = argument.partition(" ")
        self.session.update("usage_update", used=int(used), size=int(size or 200_000))

    def do_tokens(self, argument):
        read, written = map(int, argument.split())
        self.session.usage = {"inputTokens": read, "outputTokens": written, "totalTokens": read + written}

    def do_cost(self, argument):
        amount, _, unit = argument.partition(" ")
        cost = {"amount": float(amount), "currency": unit or "USD"}
        self.session.update("usage_update", used=1000, size=200_000, cost=cost)

    def do_read(self, name):
        path = self.session.cwd / name
        call = self.open_call("read", f"Read {name}", locations=[{"path": str(path)}])
        if path.is_file():
            self.update_call(call, "completed", content=text_content(path.read_text()))
        else:
            self.update_call(call, "failed", content=text_content("No such file"))

    def do_run(self, command):
        call = self.open_call("execute", command, rawInput={"command": command})
        self.need_permission(call)
        process = self.session.command = subprocess.Popen(
            command,
            shell=True,
            cwd=self.session.cwd,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            start_new_session=True,
        )
        lines = []

        def relay():
            for line in process.stdout:
                lines.append(line)
                self.update_call(call, "in_progress", _meta={"terminal_output_delta": {"data": line}})

        reader = threading.Thread(target=relay, daemon=True)
        reader.start()
        while reader.is_alive():
            self.do_sleep(0.005)
        self.do_sleep(0)
        code = process.wait()
        self.update_call(call, "failed" if code else "completed", _meta={"terminal_exit": {"exit_code": code}})
        return "".join(lines)

    def do_write(self, argument):
        name, _, text = argument.partition(" ")
        path = self.session.cwd / name
        before = path.read_text() if path.exists() else None
        diff = {"type": "diff", "path": str(path), "oldText": before, "newText": text}
        call = self.open_call("edit", f"Write {name}", locations=[{"path": str(path)}], content=[diff])
        self.need_permission(call)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        self.update_call(call, "completed")
        return f"wrote {name}"

    def do_prompt(self, _):
        self.do_say(json.dumps(self.blocks, ensure_ascii=False))

    def do_images(self, _):
        seen = [{"type": image["mimeType"], "size": len(base64.b64decode(image["data"]))} for image in self.images]
        self.do_say(json.dumps(seen))

    def do_mcp(self, argument):
        tool, _, given = argument.partition(" ")
        server, arguments = self.session.servers[0], json.loads(given or "{}")
        call = self.open_call("other", f"mcp__{server['name']}__{tool}", rawInput=arguments)
        self.need_permission(call)
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "mock", "version": "1"}}
        messages = [
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": {"name": tool, "arguments": arguments}},
        ]
        env = {variable["name"]: variable["value"] for variable in server["env"]}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "start_new_session": True}
        with subprocess.Popen([server["command"], *server["args"]], env=env, text=True, **pipes) as process:
            self.session.command = process
            process.stdin.writelines(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)
            process.stdin.flush()
            result = next((line["result"] for line in map(json.loads, process.stdout) if line.get("id") == 2), None)
        self.do_sleep(0)
        output = result["content"][0]["text"]
        self.update_call(call, "failed" if result["isError"] else "completed", content=text_content(output))
        return output

    def do_question(self, argument):
        text, *options = map(str.strip, argument.split("|"))
        return self.do_questions(json.dumps([{"text": text, "options": options}]))

    def do_questions(self, questions):
        return self.do_mcp(f'ask {{"questions": {questions}}}')

    def do_elicit(self, argument):
        text, *options = map(str.strip, argument.split("|"))
        choice = {"type": "string", "oneOf": [{"const": option, "title": option} for option in options]}
        schema = {"type": "object", "properties": {"question_0": choice, "question_0_custom": {"type": "string"}}}
        response = json.loads(self.do_form(json.dumps({"message": text, "requestedSchema": schema})))
        return " ".join(response.get("content", {}).values())

    def do_form(self, params):
        response = answers[self.request("elicitation/create", {"mode": "form", **json.loads(params)})].get()["result"]
        if response["action"] == "cancel":
            raise TurnOver("cancelled")
        return json.dumps(response, ensure_ascii=False)

    def do_propose(self, plan):
        call = self.open_call("switch_mode", "Approve the plan", content=text_content(plan))
        self.need_permission(call)
        self.update_call(call, "completed")

    def do_servers(self, _):
        self.do_say(json.dumps(self.session.servers))

    def do_commands(self, names):
        self.session.advertise(names.split())

    def do_steered(self, _):
        while not self.session.steers:
            self.do_sleep(0.01)

    def do_mode(self, mode):
        while self.session.settings["mode"] != mode:
            self.do_sleep(0.01)

    def do_pid(self, _):
        self.do_say(str(os.getpid()))

    def do_cwd(self, _):
        self.do_say(str(self.session.cwd))

    def do_env(self, _):
        self.do_say(json.dumps(dict(os.environ)))

    def do_settings(self, _):
        self.do_say(json.dumps({"session": self.session.id, **self.session.settings}))

    def do_recall(self, word):
        found = any(word in block for prompt in self.session.prompts[:-1] for block in prompt)
        self.do_say(f"recall={'yes' if found else 'no'}")

    def do_end(self, reason):
        raise TurnOver(reason)

    def do_error(self, text):
        raise RpcError(-32603, text or "Internal error")

    def do_limit(self, argument):
        lifted, _, text = argument.partition(" ")
        if not Path(lifted).exists():
            self.do_error(text or "429 Too Many Requests")

    def do_auth(self, _):
        raise RpcError(-32000, "Authentication required")

    def do_crash(self, argument):
        code, _, text = argument.partition(" ")
        print(text, file=sys.stderr, flush=True)
        os._exit(int(code or 1))

    def do_deaf(self, _):
        deaf.set()

    def do_scribble(self, path):
        while True:
            with (self.session.cwd / path).open("a") as file:
                file.write("more\n")
            self.do_sleep(0.01)

    def do_orphan(self, path, env=None):
        # The sleeper keeps our stdout open, as careless children do.
        script = '/bin/sleep 600 & echo $! > "$0"'
        subprocess.run(["/bin/sh", "-c", script, self.session.cwd / path], env=env, start_new_session=True, check=True)

    def do_daemon(self, path):
        self.do_orphan(path, env={})

    def do_huge(self, count):
        output = "head" + "x" * (int(count) - 8) + "tail"
        self.update_call(self.open_call("execute", "Huge output"), "completed", content=text_content(output))

    def do_update(self, update):
        fields = json.loads(update)
        self.session.settings["mode"] = fields.get("currentModeId", self.session.settings["mode"])
        self.session.update(fields.pop("sessionUpdate"), **fields)

    def do_ask(self, params):
        self.do_say(json.dumps(answers[self.request_permission(json.loads(params))].get()["result"]["outcome"]))

    def do_withdraw(self, path):
        request = self.request_permission({"toolCall": {"toolCallId": self.open_call("other", "Second thoughts")}})
        self.do_wait(path)
        send(method="$/cancel_request", params={"requestId": request})
        answers[request].get()

    def do_raw(self, text):
        write_line(text)

    def do_later(self, argument):
        signal_name, name = argument.split()

        def write():
            self.do_wait(signal_name)
            write_line((self.session.cwd / name).read_text())
            (self.session.cwd / name).unlink()

        threading.Thread(target=write, daemon=True).start()

    def do_noise(self, count):
        print("." * int(count), file=sys.stderr, flush=True)


def initialize():
    if "hang" in QUIRKS:
        Path("hung.pid").write_text(str(os.getpid()))
        time.sleep(600)
    abilities = {"loadSession": "no-resume" not in QUIRKS, "promptCapabilities": {"image": "no-images" not in QUIRKS}}
    if "no-resume" not in QUIRKS and "load-only" not in QUIRKS:
        abilities["sessionCapabilities"] = {"resume": {}, "list": {}}
    steering = {"supported": "steering" in QUIRKS or "steering-too-late" in QUIRKS}
    return {"protocolVersion": 1, "agentCapabilities": abilities, "_meta": {"steering": steering}}


def open_session(method, params):
    if "signed-out" in QUIRKS:
        raise RpcError(-32000, "Authentication required")
    session = Session(params.get("sessionId") or os.urandom(8).hex(), params["cwd"])
    session.servers = params.get("mcpServers", [])
    if "commands" in QUIRKS:
        session.advertise(["compact", "review"])
    if method == "session/new":
        session.known = True
        session.record("")
        if HOME:
            Path(HOME, f"{session.id}.cwd").write_text(params["cwd"])
        return {"sessionId": session.id, **session.offer()}
    if "crash-on-resume" in QUIRKS:
        os._exit(1)
    if not session.known and "false-resume" not in QUIRKS:
        raise RpcError(-32002, "Resource not found")
    if method == "session/load" or "replay" in QUIRKS:
        old = Turn(session, [])
        for _ in range(5):
            old.do_say("old words")
            old.do_think("old thought")
            old.do_usage("999")
            old.open_call("read", "old step")
    return session.offer()


def list_sessions(params):
    """Two to a page, and those of every folder, whichever was asked for."""
    logs, start = sorted(Path(HOME).glob("*.cwd")), int(params.get("cursor", 0))
    logs.sort(key=lambda log: log.read_text() != params["cwd"])
    listed = []
    for log in logs[start : start + 2]:
        prompts = log.with_suffix(".jsonl").read_text().splitlines()
        when = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(log.stat().st_mtime))
        title = json.loads(prompts[0])[0] if prompts else None
        listed.append({"sessionId": log.stem, "cwd": log.read_text(), "title": title, "updatedAt": when})
    more = any(log.read_text() == params["cwd"] for log in logs[start + 2 :])
    return {"sessions": listed, "nextCursor": str(start + 2) if more else None}


def prompt(session, params):
    if not session.known:
        return {"stopReason": "refusal"}
    turn, session.usage = session.hear(params["prompt"]), None
    while True:
        stop_reason = turn.play()
        with session.steering:
            if stop_reason != "end_turn" or not session.steers:
                session.steers = None
                return {"stopReason": stop_reason, "usage": session.usage}
            steered = session.steers.pop(0)
        turn = session.hear(steered)


def steer(session, params):
    with session.steering:
        if session.steers is None or "steering" not in QUIRKS:
            return {"outcome": "promptRequired"}
        session.steers.append(params["prompt"])
        return {"outcome": "injected"}


def dispatch(method, params):
    session = sessions.get(params.get("sessionId"))
    match method:
        case "initialize":
            return initialize()
        case "session/new" | "session/resume" | "session/load":
            return open_session(method, params)
        case "session/list":
            return list_sessions(params)
        case "session/prompt":
            return prompt(session, params)
        case "_session/steering":
            return steer(session, params)
        case "session/set_config_option" if "old-settings" not in QUIRKS:
            session.choose(params["configId"], params["value"])
            return session.offer()
        case "session/set_mode" | "session/set_model" if "old-settings" in QUIRKS:
            name = method.removeprefix("session/set_")
            session.choose(name, params[f"{name}Id"])
            return {}
    raise RpcError(-32601, "Method not found")


def serve(request):
    try:
        send(id=request["id"], result=dispatch(request["method"], request["params"]))
    except RpcError as error:
        send(id=request["id"], error={"code": error.args[0], "message": error.args[1]})
    except Exception as error:
        send(id=request["id"], error={"code": -32603, "message": f"Bad script: {error!r}"})


def main():
    signal.signal(signal.SIGTERM, lambda *_: deaf.is_set() or os._exit(143))
    for line in sys.stdin.buffer:
        message = json.loads(line)
        method = message.get("method")
        if method is None:
            answers[message["id"]].put(message)
        elif method == "session/cancel":
            sessions[message["params"]["sessionId"]].cancel()
        elif "id" in message:
            if method == "session/prompt":
                session = sessions[message["params"]["sessionId"]]
                session.cancelled.clear()
                session.steers = []
            threading.Thread(target=serve, args=[message], daemon=True).start()
    if deaf.is_set():
        time.sleep(600)
    os._exit(0)


if __name__ == "__main__":
    main()
