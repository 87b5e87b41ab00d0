"""Judges what an agent wants to do: it passes, a person is asked, or it is refused. Nothing here runs anything."""

from gonggong.runner.policy.verdicts import Action, Verdict, judge

__all__ = ["Action", "Verdict", "judge"]
