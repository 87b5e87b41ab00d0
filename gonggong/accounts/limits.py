"""What a token that is limited to groups, or to reading, may call. A view is closed to it unless it says otherwise.

A view opens with `limited_tokens`, which says of each method whether it reads or writes. Such a view must reach groups
only through `groups.access`, where the token's groups are applied.
"""

from typing import Literal

from gonggong.accounts.models import User
from gonggong.system.errors import Refusal

Opening = dict[str, Literal["read", "write"]]
MAY_GET: Opening = {"GET": "read"}
MAY_POST: Opening = {"POST": "write"}


def check_call(user: User, view: object, method: str) -> None:
    if not user.limited_by:
        return
    need = getattr(view, "limited_tokens", {}).get("GET" if method == "HEAD" else method)
    if need is None:
        raise Refusal(403, "token_limited")
    if need == "write":
        check_may_write(user)


def check_may_write(user: User) -> None:
    if user.limited_by and user.limited_by.read_only:
        raise Refusal(403, "token_read_only")
