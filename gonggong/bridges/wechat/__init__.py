"""WeChat's iLink bot API: one direct chat for each person who has scanned."""

from gonggong.bridges.wechat.adapter import WeChat

__all__ = ["WeChat"]
