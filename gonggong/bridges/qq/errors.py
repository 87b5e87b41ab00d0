"""What each of QQ's error codes means for the core."""

from collections.abc import Collection

from gonggong.bridges.contract.failures import ContentRefused, Failure, Screened, SignedOut, TryLater, WindowClosed

BAD_TOKEN = {401, 11241, 11242, 11243, 11244}
TICKET_SPENT = {40034005, 304103, 40034026, 40034128, 40034024, 40034025, 40034027}
PROACTIVE_REFUSED = {40034105, 40054013}
DUPLICATE = {40054005}
RATE_LIMITED = {429, 40034100, 50002, 100001}
LINK_REFUSED = {40054010, 304003}
BAD_MEDIA = {850019, 850031}
PART_NOT_READY = {40093001}
TEMPORARY = {40034004, 50055001, 304080, *PART_NOT_READY}  # after 304080 the core uploads again

MEANINGS: list[tuple[Collection[int], type[Failure], str]] = [
    ({100007, 100016, 10004}, SignedOut, "qq_bad_credentials"),
    (BAD_TOKEN, TryLater, "qq_token_refused"),
    (TICKET_SPENT | DUPLICATE | PROACTIVE_REFUSED, WindowClosed, "qq_window_closed"),
    (RATE_LIMITED, TryLater, "qq_rate_limited"),
    (TEMPORARY, TryLater, "qq_busy"),
    ({40054016}, TryLater, "qq_bot_offline"),  # as it is for a moment after each start
    ({40034101, 40054003}, Failure, "qq_not_in_group"),
    ({40054002}, Failure, "qq_muted"),
    ({40054004}, Failure, "qq_not_a_friend"),
    ({40034006}, Screened, "qq_screened"),
    (LINK_REFUSED, ContentRefused, "qq_link_refused"),
    ({40054007, 40054018, 22006, 304036, 40034011, 40034127, 305007, 40034029}, ContentRefused, "qq_form_refused"),
    (BAD_MEDIA, Failure, "qq_file_refused"),
    ({40093002}, Failure, "qq_uploads_spent"),
]


def failure_for(codes: list[int], status: int, message: str, unsure: type[TryLater]) -> Failure:
    """The HTTP status decides only where the body has no code that we know."""
    known = ((each, kind, reason) for each in (*codes, status) for row, kind, reason in MEANINGS if each in row)
    unknown = (unsure, "qq_busy") if status >= 500 else (Failure, "qq_refused")
    meant, kind, reason = next(known, (max(codes, default=0) or status, *unknown))
    failure = kind(reason, error=str(meant), detail=message[:200])
    return failure.after(1) if isinstance(failure, TryLater) and meant in RATE_LIMITED else failure
