"""The agents of one machine: which there are, how to get them ready, and how to start them."""

from gonggong.runner.agents.agents import Agents

__all__ = ["Agents"]
