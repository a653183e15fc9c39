import base64
import hmac
import json
import logging
import ssl
import time
from datetime import timedelta

import pytest
from django.urls import reverse

from governance import keys
from governance.ledger import actions as ledger
from governance.ledger import checkpointing
from governance.ledger.checkpoint import Checkpoint
from governance.ledger.models import Entry, sentences
from governance.refusals import Refused
from governance.requests import actions as requests
from governance.requests.models import State
from governance.web.inbox import tasks_for
from governance.webhooks import actions, delivery, logs, rules
from governance.webhooks.models import Delivery, Endpoint
from governance.webhooks.rules import Reason
from tests.ops.support import self_signed
from tests.support import later, refused, signed_in, work


def ask(stage, url, feeds=("states",), style="json"):
    return stage.ask("webhook", stage.admin, name="ERP", address=url, style=style, feeds=feeds)


def connect(stage, receiver, *feeds, **fields):
    request = ask(stage, receiver.url, feeds or ("states",), **fields)
    stage.gather_approvals(request)
    return Endpoint.objects.get(request=request)


def sweep(**delta):
    with later(**delta):
        delivery.dispatch()
        work()


def test_an_erp_is_told_of_each_state_change_once_and_can_check_the_signature(stage, receiver):
    endpoint = connect(stage, receiver)
    shown = signed_in(stage.admin).post(reverse("webhook-secret", args=[endpoint.pk]))
    key = base64.b64decode(shown.context["secret"].removeprefix("whsec_"))
    payment = stage.release(stage.authorise(stage.invoice()))
    sweep()
    sweep()

    assert receiver.types == ["request.submitted", "request.authorised", "request.released"]
    assert receiver.messages[0]["data"]["request"]["id"] == str(payment.pk)
    for path, headers, body in receiver.posts:
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        signature = base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
        assert (path, headers["webhook-signature"]) == ("/hooks/T0PSECRETPATH", f"v1,{signature}")
        assert abs(int(headers["webhook-timestamp"]) - time.time()) < 60


def test_messages_wait_until_the_certificate_is_trusted(
    stage, new_receiver, settings, tmp_path, monkeypatch
):
    key, certificate = self_signed(tmp_path)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate, key)
    receiver = new_receiver(tls)
    settings.WEBHOOK_HOSTS = [receiver.host]
    connect(stage, receiver)
    stage.invoice()

    sweep()
    assert (receiver.posts, Delivery.objects.get().answer) == ([], "No trusted TLS connection")

    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    sweep(hours=1)
    assert receiver.types == ["request.submitted"]


def test_nothing_is_sent_before_the_second_approval_or_after_removal(stage, receiver):
    request = ask(stage, receiver.url)
    stage.approve(request, stage.approver)
    stage.invoice()
    sweep()
    stage.approve(request, stage.security)
    stage.invoice()
    delivery.dispatch()
    url = reverse("webhook-remove", args=[Endpoint.objects.get().pk])
    removal = signed_in(stage.admin).post(url, {"purpose": "Sold"}, follow=True).context["subject"]
    assert not Endpoint.objects.get().removed_at
    stage.gather_approvals(removal)
    sweep()
    assert not receiver.posts


@pytest.mark.parametrize(("status", "answer"), [(500, "HTTP 500"), (None, "The connection broke")])
def test_a_failed_message_is_tried_again_later_with_the_same_id(stage, receiver, status, answer):
    endpoint = connect(stage, receiver)
    receiver.answer = lambda message: status
    stage.invoice()
    sweep()
    sweep(seconds=5)
    assert len(receiver.posts) == 1
    assert answer in signed_in(stage.auditor).get(endpoint.get_absolute_url()).text
    with later(hours=2):
        assert endpoint.get_absolute_url() in [task.url for task in tasks_for(stage.admin)]

    receiver.answer = lambda message: 204
    sweep(days=40)
    first, second = (headers["webhook-id"] for _, headers, _ in receiver.posts)
    assert first == second
    assert Delivery.objects.get().delivered_at


def test_a_server_that_is_too_slow_or_gone_loses_nothing(stage, receiver, monkeypatch):
    monkeypatch.setattr(delivery, "TIMEOUT_S", 0.05)
    connect(stage, receiver)
    receiver.answer = lambda message: time.sleep(0.5)
    stage.invoice()
    sweep()
    assert Delivery.objects.get(delivered_at=None).answer.startswith("No answer")
    receiver.shutdown()
    receiver.server_close()
    sweep(minutes=1)
    assert Delivery.objects.get(delivered_at=None).answer == "Could not connect"


def test_a_message_that_is_always_rejected_holds_up_no_other(stage, receiver):
    connect(stage, receiver)
    receiver.answer = lambda message: 400 if message["type"] == "request.submitted" else 200
    *_, last = [stage.invoice() for _ in range(delivery.FAILURES_A_JOB)]
    sweep()
    requests.cancel(request_id=last.pk, actor=stage.clerk, reason="Twice")
    sweep(hours=1)
    assert Delivery.objects.exclude(delivered_at=None).get().entry.event == "request.cancelled"


def test_a_redirect_is_not_followed(stage, receiver, new_receiver):
    elsewhere = new_receiver()
    connect(stage, receiver)
    receiver.answer, receiver.redirect_to = lambda message: 307, elsewhere.url
    stage.invoice()
    sweep()
    assert "never followed" in Delivery.objects.get(delivered_at=None).answer
    assert not elsewhere.posts


def test_a_host_must_be_allowed_when_proposed_when_approved_and_when_sent_to(
    stage, receiver, new_receiver, settings
):
    with pytest.raises(ValueError, match="has not allowed"):
        ask(stage, new_receiver().url)
    connect(stage, receiver)
    second = ask(stage, receiver.url)
    delivery.dispatch()
    settings.WEBHOOK_HOSTS = []
    stage.gather_approvals(second)
    sweep()
    assert (second.state, receiver.posts) == (State.CANCELLED, [])

    settings.WEBHOOK_HOSTS = [receiver.host]
    sweep()
    assert receiver.types[0] == "request.submitted"


@pytest.mark.parametrize(
    ("address", "reason"),
    [
        ("https://ERP.example/in", None),
        ("https://erp.example:8443/in?key=1", None),
        ("https://siem.example:8088", None),
        ("https://siem.example/", Reason.HOST_NOT_ALLOWED),
        ("https://erp.example.other.example/", Reason.HOST_NOT_ALLOWED),
        ("https://other.example#erp.example", Reason.HOST_NOT_ALLOWED),
        ("https://other.example\\@erp.example/", Reason.HOST_NOT_ALLOWED),
        ("https://erp.example@other.example/", Reason.HAS_PASSWORD),
        ("http://erp.example/", Reason.NOT_HTTPS),
        ("erp.example", Reason.NOT_A_URL),
        ("ftp://erp.example/", Reason.NOT_A_URL),
        ("https://erp.example:99999/", Reason.NOT_A_URL),
    ],
)
def test_an_address_is_judged_by_its_real_host(address, reason):
    try:
        rules.allowed_url(address, ["erp.example", " Siem.example:8088"])
    except Refused as refusal:
        found = refusal.reason
    else:
        found = None
    assert found is reason


def test_an_address_swapped_in_the_database_is_not_approved(stage, receiver):
    request = ask(stage, receiver.url)
    Endpoint.objects.update(sealed_url=actions.seal(f"{receiver.url}/other"))
    stage.gather_approvals(request)
    assert not Endpoint.objects.get().added_at


def test_the_secret_is_shown_once_and_neither_it_nor_the_address_is_stored_plain(stage, receiver):
    endpoint = connect(stage, receiver)
    secret = actions.show_secret(endpoint_id=endpoint.pk, actor=stage.admin)
    with refused(Reason.SECRET_ALREADY_SHOWN):
        actions.show_secret(endpoint_id=endpoint.pk, actor=stage.security)
    pages = [
        signed_in(stage.admin).get(x.get_absolute_url()).text for x in (endpoint, endpoint.request)
    ]
    stored = str([*Endpoint.objects.values(), *Entry.objects.values("body"), pages])
    assert secret.removeprefix("whsec_") not in stored
    assert "T0PSECRET" not in stored


def test_no_message_or_log_line_carries_terms_or_what_people_typed(stage, receiver, caplog):
    connect(stage, receiver, "everything")
    connect(stage, receiver, "everything", style="chat")
    payment = stage.pay("73519.27", stage.stranger, secret=True, purpose="Project Atlas")
    account = payment.lines.get().number
    requests.comment(request_id=payment.pk, actor=stage.clerk, text=f"73,519.27 to {account}")
    stage.release(stage.authorise(payment))
    with caplog.at_level(logging.INFO, "countersign.events"):
        logs.log_new_entries()
    sweep()

    said = json.dumps([receiver.messages, caplog.messages])
    assert f"Payment {payment} is on hold." in said
    assert '"cause": "screening"' in said
    for term in ("7351927", "519.27", account[-8:], "Apex", "Atlas", "T0PSECRET"):
        assert term not in said


def test_a_checkpoint_goes_out_whole(stage, receiver):
    connect(stage, receiver, "checkpoints")
    connect(stage, receiver, "checkpoints", style="chat")
    signed = checkpointing.sign()
    sweep()
    (event,) = (each["data"]["details"] for each in receiver.messages if "data" in each)
    (line,) = (each["text"] for each in receiver.messages if "text" in each)
    assert Checkpoint.of(event) == Checkpoint.of(json.loads(line.split("`")[1])) == signed
    assert Checkpoint.of(event).is_signed_by(keys.signer().public_key)


def test_every_event_that_a_feed_names_exists():
    named = set().union(*rules.EVENTS_OF.values())
    assert named <= sentences().keys()


def test_every_entry_is_logged_once_even_a_refusal_about_no_request(stage, caplog, monkeypatch):
    monkeypatch.setattr(logs, "BATCH", 7)
    nothing = "00000000-0000-0000-0000-000000000000"
    ledger.record("refused", request_id=nothing, attempt="approve", code="not_open", message="No")
    with caplog.at_level(logging.INFO, "countersign.events"):
        logs.log_new_entries()
        logs.log_new_entries()
    events = [json.loads(line)["data"] for line in caplog.messages]
    assert [each["entry"] for each in events] == list(Entry.objects.values_list("pk", flat=True))
    assert events[-1]["details"] == {"attempt": "approve", "code": "not_open"}


def test_a_test_message_goes_at_once_and_takes_the_waiting_ones_along(stage, receiver):
    endpoint = connect(stage, receiver)
    receiver.answer = lambda message: 503
    stage.invoice()
    sweep()
    receiver.answer = lambda message: 200
    signed_in(stage.security).post(reverse("webhook-test", args=[endpoint.pk]))
    work()
    assert receiver.types[1:] == ["webhook.tested", "request.submitted"]


def test_waits_grow_to_an_hour_and_stay_there():
    waits = [rules.wait_after(attempts) for attempts in (1, 2, 8, 10**6)]
    assert waits == [timedelta(seconds=30), timedelta(minutes=1), *[timedelta(hours=1)] * 2]
