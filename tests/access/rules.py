"""Who may make each call of the URL table. A new route needs its line here.

A rule gives the statuses with which it refuses each outsider. One whom it does not name may be answered, but learns
nothing of the group in that answer.
"""

from dataclasses import dataclass

UNKNOWN = {"nobody": {401}, "guest": {401}, "machine": {401}}
OUTSIDERS = ("nobody", "guest", "machine", "limited token", "stranger", "removed member", "another owner")


@dataclass
class Rule:
    refuses: dict
    calls: str


def outside(*statuses):
    return UNKNOWN | {"limited token": {403, *statuses}, "stranger": set(statuses), "removed member": set(statuses)}


RULES = {
    "anyone": Rule(
        {},
        """
        ANY /^(?!api/|assets/)
        ANY /healthz
        ANY /reference
        ANY /reference/start.js
        ANY /reference/swagger-ui.css
        ANY /reference/swagger-ui-bundle.js
        GET /schema
        GET /session
        GET /machine/installer
        GET /a2a/{bot}/.well-known/agent-card.json
        """,
    ),
    "whoever has its password, code or secret": Rule(
        dict.fromkeys(OUTSIDERS, frozenset({401, 403, 404, 409, 429})),
        """
        GET,POST /setup
        POST /session
        GET,POST /join/{code}
        POST /hooks/{secret}
        ANY /connections/{connection}/webhook
        ANY /metrics
        GET /machine/wheel
        POST /machine/binding
        """,
    ),
    "a machine, about itself": Rule(
        {who: {401} for who in OUTSIDERS if who != "machine"},
        """
        GET,DELETE /machine/binding
        POST /machine/parcels
        """,
    ),
    "the machine of that run or parcel": Rule(
        {who: {401} for who in OUTSIDERS} | {"machine": {400, 403, 404}},
        """
        GET /machine/parcels/{parcel}
        POST /machine/runs/{run}/tools
        POST /machine/runs/{run}/files
        GET /machine/runs/{run}/files/{file}
        """,
    ),
    "any person, about what is theirs": Rule(
        UNKNOWN,
        """
        GET,PATCH /me
        POST /me/password
        GET /me/identities
        DELETE /session
        GET,POST /tokens
        GET /users
        GET /commands
        GET /parameters
        GET /parameters/definitions
        GET /webhook-targets
        POST /schedule-firings
        GET,POST /groups
        GET,POST /bots
        GET /machines
        POST /machine-codes
        GET /inbox
        POST /inbox/seen
        GET /search
        GET /usage
        GET /usage.csv
        GET /audit
        GET /audit.csv
        GET /audit/actions
        GET /connections
        GET /routes
        GET /link-codes/{code}
        GET /control/status
        GET /control/targets
        """,
    ),
    "the group's members": Rule(
        outside(404),
        """
        GET /groups/{group}
        POST /groups/{group}/read
        GET /groups/{group}/members
        GET,POST /groups/{group}/messages
        POST /groups/{group}/attachments
        GET /groups/{group}/runs
        GET /groups/{group}/parameters
        GET /groups/{group}/links
        GET /groups/{group}/deliveries
        GET,POST /groups/{group}/schedules
        GET,POST /groups/{group}/incoming-webhooks
        GET,POST /groups/{group}/outgoing-webhooks
        GET /groups/{group}/bots
        POST /groups/{group}/bots/{bot}/early-start
        GET /groups/{group}/bots/{bot}/changes
        GET /groups/{group}/bots/{bot}/files
        GET /groups/{group}/bots/{bot}/file
        GET /messages/{message}
        PUT,DELETE /messages/{message}/reactions/{emoji}
        GET /attachments/{attachment}
        GET /attachments/{attachment}/preview
        GET /attachments/{attachment}/thumbnail
        GET /runs/{run}
        GET /runs/{run}/steps
        GET /runs/{run}/approvals
        GET /runs/{run}/questions
        GET /runs/{run}/background
        GET /runs/{run}/diff
        POST /runs/{run}/retry
        POST /runs/{run}/stop
        POST /runs/{run}/stop-chain
        GET /schedules/{schedule}
        GET /deliveries/{delivery}
        POST /deliveries/{delivery}/resend
        POST /control/send
        POST /control/ask
        GET /outgoing-webhooks/{webhook}/callbacks
        POST /link-codes
        """,
    ),
    "whoever shares a group with the bot": Rule(outside(403), "POST /a2a/{bot}"),
    "the member whose it is, or the group's admins": Rule(
        outside(404) | {"another owner": {403, 404}},
        """
        PATCH /groups/{group}
        PATCH /groups/{group}/parameters
        POST /groups/{group}/members
        PATCH,DELETE /groups/{group}/members/{member}
        PATCH /groups/{group}/bots/{bot}
        PUT /groups/{group}/bots/{bot}/workspace
        POST /groups/{group}/bots/{bot}/workspace/cancel
        GET,POST /groups/{group}/bots/{bot}/projects
        DELETE /groups/{group}/bots/{bot}/projects/{project}
        PUT /groups/{group}/bots/{bot}/project
        GET /groups/{group}/bots/{bot}/conversations
        PUT /groups/{group}/bots/{bot}/conversation
        GET /groups/{group}/bots/{bot}/search
        DELETE /messages/{message}
        POST /messages/{message}/recall
        POST /runs/{run}/append
        POST /runs/{run}/undo
        GET /runs/{run}/terminal
        POST /approvals/{approval}/decision
        POST /questions/{question}/answer
        PATCH,DELETE /schedules/{schedule}
        POST /schedules/{schedule}/run
        DELETE /incoming-webhooks/{webhook}
        DELETE /outgoing-webhooks/{webhook}
        PATCH,DELETE /links/{link}
        """,
    ),
    "its owner": Rule(
        outside(404) | {"another owner": {403, 404}},
        """
        POST /direct-chats
        GET,PATCH,DELETE /bots/{bot}
        POST /bots/{bot}/confirm
        GET /bots/{bot}/peers
        GET /bots/{bot}/grants
        DELETE /bots/{bot}/grants/{grant}
        GET,PATCH,DELETE /machines/{machine}
        POST /machines/{machine}/agents/{agent}/install
        POST /machines/{machine}/agents/{agent}/setup
        GET /machine-codes/{code}
        DELETE /tokens/{token}
        DELETE /identities/{identity}
        DELETE /routes/{route}
        POST /routes/{route}/accept
        GET /control/sends/{send}
        GET,PATCH,DELETE /connections/{connection}
        GET /connections/{connection}/chats
        GET /connections/{connection}/people
        POST /connections/{connection}/check
        POST /connections/{connection}/pin
        POST /connections/{connection}/scan
        POST /connections/{connection}/start
        POST /connections/{connection}/stop
        POST /connections/{connection}/test
        """,
    ),
    "admins": Rule(
        outside(403) | {"another owner": {403}},
        """
        POST /users
        PATCH /users/{user}
        GET,POST /invitations
        DELETE /invitations/{invitation}
        PATCH /parameters
        GET /admin/bots
        GET /admin/runs
        POST /admin/runs/{run}/stop
        GET /admin/storage
        GET /admin/storage/machines/{machine}
        POST /connections
        GET /pairings
        POST /pairings/{code}/approve
        POST /pairings/{code}/reject
        POST /routes
        PATCH /routes/{route}
        GET /control/metrics
        """,
    ),
}


def calls_of(rule):
    lines = [line.split() for line in rule.calls.strip().splitlines()]
    return [f"{method} {path}" for methods, path in lines for method in methods.split(",")]
