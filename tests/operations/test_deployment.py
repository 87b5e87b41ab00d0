"""One server as it is deployed: behind a TLS proxy, with metrics."""

import json
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import click
import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families
from websockets.exceptions import InvalidStatus

from gonggong.site.proxy import hsts_seconds, public_url, trusted_proxies
from tests.harness.client import PASSWORD, Socket
from tests.harness.commands import operate
from tests.harness.proxy import Proxy
from tests.harness.server import SETUP_TOKEN, Server
from tests.harness.waiting import eventually

METRICS_TOKEN = "sample-metrics-token"


@pytest.fixture(scope="module")
def deployed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deployed")
    with Proxy(folder) as proxy:
        env = {
            "GONGGONG_PUBLIC_URL": f"{proxy.url}/",
            "GONGGONG_TRUSTED_PROXIES": "127.0.0.1",
            "GONGGONG_METRICS_TOKEN": METRICS_TOKEN,
        }
        with Server(folder, env=env) as server:
            proxy.upstream, server.proxy = server.port, proxy
            eventually(lambda: f"{proxy.url}/setup?token={SETUP_TOKEN}" in server.log.read_text())
            server.set_up()
            yield server


def visitor(server, address=None, url=None, **headers):
    limits = httpx.Limits(max_keepalive_connections=0)
    transport = httpx.HTTPTransport(verify=server.proxy.trust, local_address=address, limits=limits)
    return httpx.Client(base_url=f"{url or server.proxy.url}/api/v1", transport=transport, headers=headers, timeout=60)


def test_a_browser_works_through_the_proxy_and_other_sites_do_not(deployed):
    origin, elsewhere = deployed.proxy.url, "https://elsewhere.example"
    browser = visitor(deployed, Origin=origin)
    assert browser.get("/session").json()["public_url"] == origin
    browser.post("/session", json={"username": "admin", "password": PASSWORD}).raise_for_status()
    assert {cookie.name: cookie.secure for cookie in browser.cookies.jar} == {
        "gonggong_csrf": True,
        "gonggong_session": True,
    }
    browser.headers["X-CSRFToken"] = browser.cookies["gonggong_csrf"]

    assert browser.post("/groups", json={"name": "Sample"}).status_code == 201
    assert browser.post("/groups", json={"name": "Sample"}, headers={"Origin": elsewhere}).status_code == 403

    cookie = {"Cookie": f"gonggong_session={browser.cookies['gonggong_session']}"}
    with Socket(origin, ssl=deployed.proxy.trust, origin=origin, additional_headers=cookie) as tab:
        assert tab.ready["type"] == "ready"
    with pytest.raises(InvalidStatus):
        Socket(origin, ssl=deployed.proxy.trust, origin=elsewhere, additional_headers=cookie)


def test_djangos_deployment_check_is_clean(deployed):
    command = [sys.executable, "-m", "django", "check", "--deploy", "--fail-level", "WARNING"]
    ended = subprocess.run(command, env=deployed.django_env, capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (0, "System check identified no issues (0 silenced).\n"), ended.stderr


@pytest.mark.parametrize("tells_scheme", [True, False])
def test_browsers_are_kept_on_https_and_no_proxy_loops(deployed, server, monkeypatch, tells_scheme):
    proxy, path = deployed.proxy, "/invite/sample?from=mail"
    monkeypatch.setattr(proxy, "tells_scheme", tells_scheme)
    browser = visitor(deployed)

    page = browser.get(proxy.url + path)
    assert page.status_code == 200
    assert page.headers["Strict-Transport-Security"] == "max-age=86400; includeSubDomains; preload"
    assert page.headers["X-Frame-Options"] == "DENY"
    plain = browser.get(proxy.plain_url + path)
    assert (plain.status_code, plain.headers.get("Location")) == (
        (301, proxy.url + path) if tells_scheme else (200, None)
    )
    assert browser.get(f"{proxy.plain_url}/healthz").status_code == 200

    without_tls = browser.get(server.url, headers={"X-Forwarded-Proto": "http"})
    assert (without_tls.status_code, "Strict-Transport-Security" in without_tls.headers) == (200, False)


@pytest.mark.parametrize(
    ("scheme", "status"), [(None, 200), ("HTTPS", 200), ("https, http", 200), ("http", 301), ("http, https", 301)]
)
def test_an_unlisted_proxy_or_a_direct_caller_is_redirected_only_on_its_own_word(deployed, scheme, status):
    caller = visitor(deployed, "127.0.0.2", deployed.url, **{"X-Forwarded-Proto": scheme} if scheme else {})
    assert caller.get("/session").status_code == status


def test_a_lockout_holds_for_the_clients_own_address(deployed):
    name = deployed.person().username

    def sign_in(address, password=PASSWORD, **options):
        return visitor(deployed, address, **options).post("/tokens", json={"username": name, "password": password})

    for _ in range(5):
        sign_in("127.0.0.2", "wrong")

    claim = {"X-Forwarded-For": "127.0.0.3"}
    assert sign_in("127.0.0.2", **claim).status_code == 429
    assert sign_in("127.0.0.2", url=deployed.url, **claim).status_code == 429
    assert sign_in("127.0.0.3").status_code == 201


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        (" HTTPS://Chat.Example.com:443/\r", "https://chat.example.com"),
        ("http://[::1]:8000", "http://[::1]:8000"),
        ("https://例子.example", "https://xn--fsqu00a.example"),
    ],
)
def test_the_public_url_is_spelt_as_a_browser_would(monkeypatch, given, meant):
    monkeypatch.setenv("GONGGONG_PUBLIC_URL", given)
    assert public_url() == meant


def test_bad_values_are_refused(monkeypatch, tmp_path):
    for bad in [
        "chat.example",
        "ftp://a",
        "https://a/chat",
        "https://u:p@a",
        "https://a:99999",
        "https://a?b",
        "https://",
    ]:
        monkeypatch.setenv("GONGGONG_PUBLIC_URL", bad)
        with pytest.raises(click.ClickException, match="GONGGONG_PUBLIC_URL"):
            public_url()
    monkeypatch.setenv("GONGGONG_TRUSTED_PROXIES", "nginx")
    with pytest.raises(click.ClickException, match="GONGGONG_TRUSTED_PROXIES"):
        trusted_proxies()
    monkeypatch.setenv("GONGGONG_HSTS_SECONDS", "0")
    assert hsts_seconds() == 0
    monkeypatch.setenv("GONGGONG_HSTS_SECONDS", "1 year")
    with pytest.raises(click.ClickException, match="GONGGONG_HSTS_SECONDS"):
        hsts_seconds()
    server = Server(tmp_path, env={"GONGGONG_PUBLIC_URL": "chat.example"})
    assert "For example: https://" in operate(server, "serve", "--port", "0", status=1)


def test_metrics_need_their_token_and_follow_the_runs(deployed, server, gate):
    def scrape(token=METRICS_TOKEN, url=deployed.url):
        return httpx.get(f"{url}/metrics", headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60)

    def figures():
        samples = (sample for family in text_string_to_metric_families(scrape().text) for sample in family.samples)
        return {":".join([each.name.removeprefix("gonggong_"), *each.labels.values()]): each.value for each in samples}

    admin = deployed.admin
    assert [scrape(token).status_code for token in ("guess", admin.token)] == [401, 401]
    assert scrape(url=server.url).status_code == 404
    group = admin.create_group()
    admin.add_bot(group, "dev")
    admin.upload(group, "notes.txt", b"sample")
    admin.reach(admin.ask(group, f"@dev [[wait {gate}]]"), "running")
    queued = admin.ask(group, "@dev [[say next]]")

    busy = figures()
    gate.touch()
    admin.finish(queued)
    idle = figures()

    counts = ["runs:running", "runs:queued", "runs:completed", "machines_online:hosted", "bots", "attachment_bytes"]
    assert ([busy[name] for name in counts], [idle[name] for name in counts]) == (
        [1, 1, 0, 1, 1, 6],
        [0, 0, 2, 1, 1, 6],
    )
    assert busy["longest_wait_seconds:queued"] > idle["longest_wait_seconds:queued"] == 0
    assert busy["longest_run_seconds"] > idle["longest_run_seconds"] == 0
    assert idle["events"] > busy["events"]


@pytest.mark.one_process
def test_the_log_keeps_a_failure_but_no_secret(deployed):
    admin, person = deployed.admin, deployed.person()
    code = admin.post("/invitations")["code"]
    key, password = "sk-sample0123456789abcdefghij", "sample-git-password"
    group = admin.create_group()
    bot = admin.add_bot(group, "dev")
    admin.post(f"/machines/{admin.machine()['id']}/agents/opencode/setup", provider="deepseek", key=key)
    admin.http.put(
        f"/groups/{group}/bots/{bot}/workspace",
        json={"kind": "clone", "url": f"{deployed.url.replace('//', f'//sample:{password}@')}/absent.git"},
    )
    said = f"{key} {person.token} {METRICS_TOKEN} postgres://sample:{password}@db/x"
    with closing(sqlite3.connect(deployed.data / "server/gonggong.sqlite3", timeout=60)) as database:
        database.execute(f"CREATE TRIGGER fault BEFORE INSERT ON accounts_user BEGIN SELECT RAISE(FAIL, '{said}'); END")
        answer = deployed.client().http.post(f"/join/{code}", json={"username": "newcomer", "password": PASSWORD})
        database.execute("DROP TRIGGER fault")

    log = deployed.log.read_text()
    assert answer.status_code == 500
    assert "/api/v1/join/[secret]" in log
    assert "IntegrityError: [secret] [secret] [secret] postgres://sample:[secret]@db/x" in log
    assert [each for each in (code, key, password, PASSWORD, admin.token, person.token) if each in log] == []


@pytest.mark.one_process
def test_sigterm_lets_a_request_under_way_finish(deployed):
    admin, address = deployed.admin, ("127.0.0.1", deployed.port)
    route, body = f"/api/v1/groups/{admin.create_group()}/messages", json.dumps({"text": "late", "client_id": "late"})
    head = f"Host: x\r\nAuthorization: Bearer {admin.token}\r\nContent-Type: application/json"

    def refuses_connections():
        with socket.socket() as probe:
            return probe.connect_ex(address) != 0

    file = deployed.data / "server/gonggong.sqlite3"
    with closing(sqlite3.connect(file, timeout=60)) as database, socket.create_connection(address, 60) as sender:
        database.execute("BEGIN IMMEDIATE")  # holds the request up
        sender.sendall(f"POST {route} HTTP/1.1\r\n{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        admin.get("/me")
        deployed.process.terminate()
        eventually(refuses_connections)
        database.rollback()
        assert sender.recv(100).startswith(b"HTTP/1.1 201")
    assert deployed.process.wait(60) == 0
    deployed.start()
