"""Limits that an operator can correct, as GONGGONG_PLATFORM_NAME in the environment."""

import os
from typing import TypeVar

from pydantic import ValidationError

from gonggong.protocol.base import Model, Reason

S = TypeVar("S", bound=Model)


def read_settings(platform: str, shape: type[S]) -> tuple[S, list[Reason]]:
    """A value that makes no sense is reported, and its default is used."""
    names = {field: f"GONGGONG_{platform}_{field}".upper() for field in shape.model_fields}
    given = {field: value for field, name in names.items() if (value := os.environ.get(name))}
    try:
        return shape.model_validate(given), []
    except ValidationError as error:
        wrong = [str(each["loc"][0]) for each in error.errors()]
    chosen = shape.model_validate({field: value for field, value in given.items() if field not in wrong})
    return chosen, [
        Reason(code="im_bad_setting", params={"name": names[field], "default": str(getattr(chosen, field))})
        for field in wrong
    ]
