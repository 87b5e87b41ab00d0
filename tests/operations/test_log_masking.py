import pytest

from gonggong.runner.masking.logs import mask_log

SECRET = "Sample-0123456789_abcdefXYZ"


@pytest.mark.parametrize(
    "line",
    [
        "Bearer {}",
        "no such token gg_{}",
        "ggm_{} was revoked",
        "GET /invite/{}",
        "GET /setup?token={}&next=1",
        "GET /wheel?code={}",
        "redis://:{}@cache:6379/0",
        "postgres://sample:a/b&{}@db/gonggong",
        "host=db password={} user=sample",
        "Failing row contains (sample, argon2$argon2id$v=19${})",
        "Cookie: gonggong_session={}; theme=dark",
        "{{'username': 'sample', 'password': 'two words {}'}}",
        '{{"app_secret": "{}"}}',
        "the key sk-{} was refused",
    ],
)
def test_a_secret_is_taken_out(line):
    masked = mask_log(line.format(SECRET))
    assert ("0123456789" in masked, "[secret]" in masked) == (False, True)


def test_a_machine_code_is_taken_out():
    assert mask_log("GET /machine-codes/0a1b2c-3d4e5f-6a7b8c-9d0e1f/wheel") == "GET /machine-codes/[secret]/wheel"


def test_the_rest_stays():
    line = 'File "/srv/gonggong/runs/tasks.py", line 12: run 0abc failed at http://127.0.0.1:8000/chats, exit code=3'
    assert mask_log(line) == line
