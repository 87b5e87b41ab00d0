"""For platforms that call us. The adapter checks who is calling."""

from django.http import HttpRequest, JsonResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from gonggong.bridges.contract.events import Clicked
from gonggong.bridges.contract.failures import Failure
from gonggong.bridges.inbox import storing
from gonggong.bridges.models import Connection
from gonggong.bridges.platforms import adapter_type, credentials_of
from gonggong.bridges.vault import unseal
from gonggong.system import broadcast
from gonggong.system.errors import error_response

MAX_BODY = 1024 * 1024


@csrf_exempt
@require_POST
def webhook(request: HttpRequest, connection_id: str) -> JsonResponse:
    running = Connection.objects.exclude(credentials="").exclude(state=Connection.State.STOPPED)
    if not (connection := running.filter(id=connection_id).first()):
        return error_response(404, "not_found")
    if len(body := request.read(MAX_BODY + 1)) > MAX_BODY:
        return error_response(413, "bad_request")
    headers = {name.lower(): value for name, value in request.headers.items()}
    try:
        memory = unseal(connection.memory) if connection.memory else {}
        answer = adapter_type(connection.platform).read_webhook(credentials_of(connection), headers, body, memory)
    except Failure:
        return error_response(403, "forbidden")
    if answer.events and storing.store(connection, answer.events):
        broadcast.wake_bridge(connection.id)
    for event in answer.events:
        if isinstance(event, Clicked) and event.receipt:
            broadcast.acknowledge_click(connection.id, event.receipt)
    return JsonResponse(answer.body, status=answer.status)


urlpatterns = [path("connections/<id:connection_id>/webhook", webhook)]
