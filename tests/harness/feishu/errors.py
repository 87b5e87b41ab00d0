"""The platform's refusals."""

import json

MEANINGS = {
    1: "system busy",
    10003: "invalid param",
    10014: "app secret invalid",
    200220: "Failed to generate card content",
    200740: "The card entity does not exist",
    200750: "The card entity has expired",
    200770: "UUID conflict",
    200810: "The card is in an ongoing interaction and cannot be updated",
    200850: "Card streaming timeout",
    200860: "Card content exceeds limit",
    230001: "Your request contains an invalid request parameter",
    230002: "Bot/User can NOT be out of the chat",
    230006: "Bot ability is not activated",
    230009: "The message is too old to be recalled",
    230011: "The message was withdrawn",
    230013: "Bot has NO availability to this user",
    230020: "This operation triggers the frequency limit",
    230025: "The length of the message content reaches its limit",
    230026: "No permission to recall this message",
    230027: "Lack of necessary permissions",
    230028: "The message did not pass the audit",
    230031: "The message is too old to be updated",
    230035: "Send Message Permission deny",
    230055: "The type of file upload does not match the type of message being sent",
    230071: "The group does not support replies in threads",
    230072: "The message has reached the number of times it can be edited",
    230099: "Failed to create card content",
    230110: "Action unavailable as the message has been deleted",
    231001: "reaction type is invalid",
    232009: "The chat has been dissolved",
    232011: "Operator can NOT be out of the chat",
    234001: "Invalid request param",
    234003: "File not in message",
    234006: "The file size exceed the max value",
    234010: "File's size can't be 0",
    234011: "Can't recognize the image format",
    234037: "Downloaded file size exceeds limit",
    234039: "Image resolution exceeds limit",
    234043: "Unsupported message type",
    300305: "The card has too many elements",
    300309: "Card streaming closed",
    300310: "Only update text",
    300311: "The current application does not have permission to update/use this card",
    300313: "Failed to update element properties",
    300317: "The sequence number for operating on the card did not increment",
    99991400: "request trigger frequency limit",
    99991403: "This month's API call quota has been exceeded",
    99991661: "Missing access token for authorization",
    99991663: "Invalid access token for authorization",
    99991672: "Access denied",
    99992354: "The message id does not exist",
    99992361: "open_id cross app",
    99992402: "field validation failed",
    1000040343: "internal error",
    1000040345: "app_id or app_secret is invalid",
}
STATUSES = {1: 200, 10003: 200, 10014: 200, 1000040343: 200, 1000040345: 200, 99991400: 429, 99991403: 429}


class Refused(Exception):
    def __init__(self, code, detail="", *, status=None, reset=1, error=None):
        meaning = MEANINGS.get(code, "refused")
        super().__init__(f"{meaning}. {detail}" if detail else meaning)
        self.code, self.status = code, status or STATUSES.get(code, 400)
        self.body = {"code": code, "msg": str(self)} | ({"error": error} if error else {})
        self.headers = {"x-ogw-ratelimit-reset": str(reset)} if code == 99991400 else {}


def require(condition, code, detail=""):
    if not condition:
        raise Refused(code, detail)


def field(body, name, kind=str, *, among=None, longest=None, optional=False):
    """One field of a request, checked as the platform's gateway checks it."""
    value = body.get(name)
    if optional and value in (None, ""):
        return None
    require(type(value) is kind and value != "", 99992402, f"{name} must be a {kind.__name__}, and not empty")
    require(among is None or value in among, 99992402, f"{name} must be one of {among}")
    require(longest is None or len(value) <= longest, 99992402, f"{name} is longer than {longest}")
    return value


def json_object(text, code):
    try:
        value = json.loads(text)
    except ValueError:
        value = None
    require(isinstance(value, dict), code, "not a JSON object")
    return value
