"""Feishu and Lark: one protocol at two addresses. No Django here."""

from gonggong.bridges.feishu.adapter import Feishu

__all__ = ["Feishu"]
