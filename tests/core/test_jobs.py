"""The job row is the truth. These handlers are named by dotted path, as real ones are."""

import socket

import pytest
from aiosmtpd.controller import Controller
from django.core import mail
from django.utils import timezone

from governance.jobs.actions import enqueue
from governance.jobs.models import Job
from governance.jobs.running import LEASE, MAX_ATTEMPTS, Run, Superseded, run_job
from governance.notices.actions import notify, send_due
from tests.servers import free_port
from tests.support import later

runs = []


def succeed(run):
    runs.append(run.attempt)


def fail(run):
    raise RuntimeError("No model")


@pytest.fixture(autouse=True)
def _no_runs(db):
    runs.clear()


def test_a_message_that_arrives_twice_runs_the_job_once():
    job = enqueue(f"{__name__}.succeed", "x")

    run_job(job.pk)
    run_job(job.pk)

    assert runs == [1]


def test_a_dead_workers_job_is_taken_over_when_its_lease_ends_and_it_cannot_finish_it():
    job = enqueue(f"{__name__}.succeed", "x")
    Job.objects.update(state="running", attempts=1, lease_until=timezone.now() + LEASE)

    run_job(job.pk)
    assert runs == []
    with later(seconds=61):
        run_job(job.pk)

    assert runs == [2]
    with pytest.raises(Superseded):
        Run(job.pk, 1, "x").finish()


def test_a_job_that_keeps_failing_gives_up_and_says_why():
    job = enqueue(f"{__name__}.fail", "x")

    for minute in range(MAX_ATTEMPTS + 2):
        with later(minutes=minute):
            run_job(job.pk)

    job.refresh_from_db()
    assert (job.state, job.attempts, job.error) == (
        "failed",
        MAX_ATTEMPTS,
        "RuntimeError: No model",
    )


def test_mail_outlives_a_mail_server_that_is_down(settings):
    working = settings.MAILERS
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        host, port = closed.getsockname()
        settings.MAILERS = {"default": {"OPTIONS": {"host": host, "port": port}}}
        notify(["a@example.com"], occasion="once", subject="Hello\nBcc: b@example.com", text="Hi")
        send_due()

    settings.MAILERS = working
    with later(minutes=2):
        send_due()
        send_due()

    assert [each.subject for each in mail.outbox] == ["Countersign: Hello Bcc: b@example.com"]


class Mailboxes:
    def __init__(self, *addresses):
        self.addresses, self.received = set(addresses), []

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.addresses:
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.received += envelope.rcpt_tos
        return "250 OK"


def test_a_bad_address_is_tried_again_and_holds_up_no_other_mail(settings, request):
    boxes = Mailboxes("a@example.com", "d@example.com")
    server = Controller(boxes, hostname="127.0.0.1", port=free_port())
    server.start()
    request.addfinalizer(server.stop)
    settings.MAILERS = {"default": {"OPTIONS": {"host": "127.0.0.1", "port": server.port}}}
    addresses = ["a@example.com", "b@example.com", "c\n@example.com", "d@example.com"]
    for address in addresses:
        notify([address], occasion="once", subject="Hello", text="Hi")

    send_due()
    assert boxes.received == ["a@example.com", "d@example.com"]

    boxes.addresses.add("b@example.com")
    with later(minutes=2):
        send_due()
    assert boxes.received == ["a@example.com", "d@example.com", "b@example.com"]
