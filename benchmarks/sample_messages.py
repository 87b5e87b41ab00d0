"""Fills a data folder with sample messages, through the product's own writing code: `GROUP... COUNT`."""

import random
import sys
from itertools import accumulate

import django

CHINESE = "我们 部署 数据库 登录 接口 测试 修复 发布 日志 缓存 前端 后端 报错 超时 分支 合并 需求 上线 回滚 猫"
ENGLISH = "the a fix build login timeout deploy review merge branch test error cache token request please"


def fill(groups: list[str], count: int) -> None:
    from gonggong.groups.messages import post_message
    from gonggong.groups.models import Member, Message
    from gonggong.system.db import writing

    chance = random.Random(1)
    rare = ["".join(chr(chance.randrange(0x4E00, 0x5A00)) for _ in range(2)) for _ in range(3000)]
    words = [*CHINESE.split(), *(f" {word} " for word in ENGLISH.split()), *rare]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))  # Zipf's law
    authors = list(Member.objects.filter(group_id__in=groups))
    for _ in range(count // 1000):
        with writing():
            for _ in range(1000):
                text = "".join(chance.choices(words, cum_weights=weights, k=12))
                post_message(chance.choice(authors), Message.Kind.TEXT, text=text)


if __name__ == "__main__":
    django.setup()
    fill(sys.argv[1:-1], int(sys.argv[-1]))
