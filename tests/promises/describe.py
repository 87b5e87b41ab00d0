"""Prints, as JSON, what programs rely on: the API, the machine protocol, the command line and the settings.

Run it as a program. Everything is a JSON Schema, filed under "sent" if others send it, or "received" if they read it.
"""

import json
import re
from pathlib import Path
from typing import get_args

import click
import django
from pydantic import TypeAdapter

from gonggong.cli import main
from gonggong.protocol import calls, link, reports, tools

ROOT = Path(__file__).parents[2]


def thing(properties, required=()):
    return {"type": "object", "properties": properties, "required": sorted(required)}


def api():
    described = json.loads((ROOT / "frontend/openapi.json").read_text())
    sent, received = {}, {}
    for path, operations in described["paths"].items():
        for method, operation in operations.items():
            call = f"{method.upper()} {re.sub(r'{[^}]+}', '{}', path)}"
            query = [each for each in operation.get("parameters", []) if each["in"] != "path"]
            needed = [each["name"] for each in query if each.get("required")]
            sent[call] = thing({each["name"]: each["schema"] for each in query}, needed)
            for kind, body in operation.get("requestBody", {}).get("content", {}).items():
                sent[f"{call} {kind}"] = body["schema"]
            for status, answer in operation["responses"].items():
                for kind, body in answer.get("content", {"": {}}).items():
                    received[f"{call} {status} {kind}".strip()] = body.get("schema", {})
    return {"sent": sent, "received": received, "shapes": described["components"]["schemas"]}


def machine_protocol():
    asked = get_args(get_args(calls.AnyCall)[0])
    parts = {
        "sent": {"hello": link.Hello, "frame": link.FromMachine, "report": reports.Report, "tool": tools.ToolCall},
        "received": {"frame": link.FromServer, "tool": tools.ToolAnswer},
    }
    parts["sent"] |= {f"answer to {call.model_fields['type'].default}": call.answered_with() for call in asked}
    described = {"shapes": {}}
    for way, models in parts.items():
        described[way] = {name: TypeAdapter(model).json_schema() for name, model in models.items()}
        for schema in described[way].values():
            described["shapes"] |= schema.pop("$defs", {})
    return described


def commands(command, name):
    options = {}
    for parameter in command.params:
        shape = {"enum": list(parameter.type.choices)} if isinstance(parameter.type, click.Choice) else {}
        shape["type"] = "boolean" if getattr(parameter, "is_flag", False) else "string"
        options |= dict.fromkeys([*parameter.opts, *parameter.secondary_opts], shape)
    yield name, thing(options, [parameter.opts[0] for parameter in command.params if parameter.required])
    if isinstance(command, click.Group):
        context = click.Context(command)
        for child in command.list_commands(context):
            yield from commands(command.get_command(context, child), f"{name} {child}")


def settings():
    manual = "".join(page.read_text() for page in ROOT.glob("docs/*.md"))
    source = "".join(file.read_text() for file in ROOT.glob("gonggong/**/*.py"))
    return {name: {} for name in sorted(set(re.findall(r"GONGGONG_\w+", manual))) if name in source}


def without_prose(value, names=False):
    """Under `properties`, "title" and "description" are names of fields."""
    if isinstance(value, list):
        return [without_prose(each) for each in value]
    if not isinstance(value, dict):
        return value
    kept = {key: each for key, each in value.items() if names or key not in ("title", "description", "discriminator")}
    return {key: without_prose(each, not names and key == "properties") for key, each in kept.items()}


django.setup()
command_line = {"sent": dict(commands(main, "gonggong")) | settings(), "received": {}, "shapes": {}}
print(json.dumps(without_prose({"api": api(), "machine-protocol": machine_protocol(), "command-line": command_line})))
