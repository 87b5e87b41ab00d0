"""Choosing the IM platforms of a process. Apart from `options`, which a machine imports without Django."""

import click

channels_option = click.option(
    "--channels",
    default="",
    help="The IM platforms whose connections run here, such as feishu,qq, or none. All, unless it is given.",
)


def chosen_platforms(channels: str) -> list[str]:
    """Once Django is loaded."""
    from gonggong.bridges.platforms import ADAPTERS

    names = channels.lower().replace("weixin", "wechat").replace(",", " ").split() or list(ADAPTERS)
    if names != ["none"] and (unknown := [name for name in names if name not in ADAPTERS]):
        raise click.BadParameter(f"{unknown[0]} is none of {', '.join(ADAPTERS)}.", param_hint="--channels")
    return [name for name in names if name in ADAPTERS]
