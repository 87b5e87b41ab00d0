"""A bound machine's process: a runner, and its link to the server. No Django here."""

from pydantic import BaseModel

# The ACP library declares hundreds of models that the runner never uses. Built at import, they would fill 15 MiB.
BaseModel.model_config["defer_build"] = True
