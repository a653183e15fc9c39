import json
import logging
from hashlib import sha256
from uuid import UUID

import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from governance.operations.logs import JsonFormatter, redact
from tests.support import program_of, signed_in


def logged(message, *args, error=None, **extra):
    fields = {"msg": message, "args": args, "exc_info": error and (type(error), error, None)}
    return JsonFormatter().format(logging.makeLogRecord(fields | {"levelname": "INFO"} | extra))


@pytest.mark.parametrize(
    ("name", "args"),
    [("join", []), ("found", []), ("account_reset_password_from_key", ["1"])],
)
def test_the_secret_in_a_link_is_hidden(name, args):
    line = logged("Internal Server Error: %s", reverse(name, args=[*args, "s3cr3t_x-y"]))
    assert "s3cr3t" not in line


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("to DE89370400440532013000.", "to [hidden]."),
        ("to DE89 3704 0044 0532 0130 00 today", "to [hidden] today"),
        ("to gb29nwbk60161331926819", "to [hidden]"),
        ("key US:021000021:123456789", "key US:[hidden]:[hidden]"),
        ("redis://:hunter2@redis:6379/0", "redis://[hidden]@redis:6379/0"),
        ("Authorization: Bearer abc_123", "Authorization: Bearer [hidden]"),
        ("/callback/?code=abc&state=def", "/callback/?code=[hidden]&state=[hidden]"),
        ("DETAIL:  Failing row contains (1, Apex).\nNext", "DETAIL:  [hidden]\nNext"),
    ],
)
def test_an_exception_s_text_loses_accounts_and_passwords(text, left):
    line = json.loads(logged("Failed", error=ValueError(text)))
    assert line["exception"] == f"ValueError: {left}"


def test_an_event_is_an_object_and_is_redacted_at_every_depth():
    event = {"type": "account.registered", "data": [{"key": "DE89370400440532013000", "n": 12}]}
    line = json.loads(logged(json.dumps(event), event=event))
    assert line["event"] == {"type": "account.registered", "data": [{"key": "[hidden]", "n": 12}]}
    assert "message" not in line


@given(st.binary())
def test_ids_hashes_and_times_stay_readable(seed):
    digest = sha256(seed).hexdigest()
    text = f"{UUID(digest[:32])} {digest} {digest[:32]} 2027-01-05T18:00:00.123456+00:00"
    assert redact(text) == text


@given(st.text())
def test_no_text_can_start_a_second_line(text):
    [line] = logged("%s", text).splitlines()
    assert json.loads(line)["level"] == "info"


@pytest.fixture
def lines(caplog):
    caplog.handler.setFormatter(JsonFormatter())
    return lambda: [json.loads(line) for line in caplog.text.splitlines()]


def test_whoever_is_turned_away_is_logged_and_nobody_else(stage, client, lines):
    client.get(reverse("api:requests"), headers={"Authorization": "Bearer cs_guess"})
    program_of(stage.auditor, ["read"]).post(reverse("api:payments"))
    signed_in(stage.clerk).get(reverse("ledger"))
    signed_in(stage.clerk).get(reverse("inbox"))

    answers = [line["http"] for line in lines() if "http" in line]
    assert [(each["status"], each["view"], each["person"]) for each in answers] == [
        (401, "api:requests", None),
        (403, "api:payments", stage.auditor.pk),
        (403, "ledger", stage.clerk.pk),
    ]


def test_guessing_passwords_is_logged_with_where_it_came_from(stage, client, lines):
    guess = {"login": stage.clerk.email, "password": "wrong"}
    for _ in range(6):
        client.post(reverse("account_login"), guess, REMOTE_ADDR="192.0.2.7")

    assert [line["client"] for line in lines()] == ["192.0.2.7"] * 6
    assert lines()[-1]["message"] == "Too many wrong passwords or codes"
