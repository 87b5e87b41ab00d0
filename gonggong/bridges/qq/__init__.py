"""QQ's official bot API, version 2. No Django here."""

from gonggong.bridges.qq.adapter import QQ

__all__ = ["QQ"]
