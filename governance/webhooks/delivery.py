"""From the ledger to each endpoint, at least once.

Actions take turns under one lock, so entries are committed in the order of their numbers, and a
cursor over them can miss none.
"""

import logging
import time
from datetime import timedelta

import urllib3
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from standardwebhooks import Webhook
from urllib3 import exceptions

from governance.jobs.actions import enqueue
from governance.jobs.running import Run
from governance.ledger.models import Entry
from governance.webhooks import queries
from governance.webhooks.messages import NEVER_SENT, body_of
from governance.webhooks.models import Delivery, Endpoint
from governance.webhooks.rules import is_in, wait_after

logger = logging.getLogger(__name__)

ENTRIES_A_SWEEP = 20_000
TIMEOUT_S = 10
#: Then the job steps back into the queue, so that a backlog never keeps mail or imports waiting.
TIME_A_JOB_S = 5
FAILURES_A_JOB = 3
ANSWER_BYTES_READ = 2**16
DELIVERIES_KEPT = timedelta(days=30)


def dispatch() -> None:
    """Note what each endpoint is owed, and have it sent."""
    for endpoint in queries.live_endpoints().select_related("job"):
        _follow_ledger(endpoint)
        if not (endpoint.job and endpoint.job.is_unfinished):
            start_sending(endpoint)
    Delivery.objects.filter(delivered_at__lt=timezone.now() - DELIVERIES_KEPT).delete()


def _follow_ledger(endpoint: Endpoint) -> None:
    new = Entry.objects.filter(number__gt=endpoint.cursor).values_list("number", "event")
    if not (entries := list(new[:ENTRIES_A_SWEEP])):
        return
    owed = [
        Delivery(endpoint=endpoint, entry_id=number)
        for number, event in entries
        if is_in(event, endpoint.feeds) and event not in NEVER_SENT
    ]
    with transaction.atomic():
        unmoved = Endpoint.objects.filter(pk=endpoint.pk, cursor=endpoint.cursor)
        if unmoved.update(cursor=entries[-1][0]):
            Delivery.objects.bulk_create(owed, ignore_conflicts=True, batch_size=2000)


def start_sending(endpoint: Endpoint) -> None:
    if _due(endpoint).exists() and not endpoint.objection:
        job = enqueue(f"{__name__}.send_due", endpoint.pk)
        Endpoint.objects.filter(pk=endpoint.pk).update(job=job)


def _due(endpoint: Endpoint) -> QuerySet[Delivery]:
    return queries.undelivered(endpoint).filter(
        send_after__lte=timezone.now(), endpoint__removed_at=None
    )


def send_due(run: Run) -> None:
    endpoint = queries.live_endpoints().filter(pk=int(run.subject)).first()
    if not endpoint or endpoint.objection:
        return
    # Those tried least go first, so that one which is always rejected holds up no other.
    due = _due(endpoint).order_by("attempts", "entry_id")
    stop_at, failures = time.monotonic() + TIME_A_JOB_S, 0
    with urllib3.PoolManager(timeout=TIMEOUT_S, retries=False) as pool:
        for delivery in due.select_related("entry__actor", "entry__request")[:500]:
            failures += not _attempt(pool, endpoint, delivery)
            if failures >= FAILURES_A_JOB or time.monotonic() > stop_at:
                break
    if not failures:
        start_sending(endpoint)


def _attempt(pool: urllib3.PoolManager, endpoint: Endpoint, delivery: Delivery) -> bool:
    """False if it was tried and not accepted."""
    attempts = delivery.attempts + 1
    # Booking the retry first is also the claim that keeps two workers from both sending.
    unclaimed = _due(endpoint).filter(pk=delivery.pk)
    if not unclaimed.update(attempts=attempts, send_after=timezone.now() + wait_after(attempts)):
        return True
    accepted, answer = _post(pool, endpoint, delivery.entry)
    Delivery.objects.filter(pk=delivery.pk).update(
        answer=answer, delivered_at=timezone.now() if accepted else None
    )
    return accepted


def _post(pool: urllib3.PoolManager, endpoint: Endpoint, entry: Entry) -> tuple[bool, str]:
    """Whether it was accepted, and the answer in our own words: theirs may quote the address."""
    body, message_id, now = body_of(entry, endpoint.style), f"msg_{entry.hash[:32]}", timezone.now()
    headers = {
        "content-type": "application/json",
        "user-agent": "Countersign",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(endpoint.secret).sign(message_id, now, body),
    }
    try:
        response = pool.request(
            "POST", endpoint.url, body=body, headers=headers, redirect=False, preload_content=False
        )
        # Reading a short answer to its end lets the connection be used again.
        response.read(ANSWER_BYTES_READ, decode_content=False)
        response.close()
    except exceptions.SSLError:
        logger.warning("Webhook %s has no trusted TLS connection", endpoint.pk)
        return False, "No trusted TLS connection"
    except exceptions.NewConnectionError:
        return False, "Could not connect"
    except exceptions.TimeoutError:
        return False, f"No answer in {TIMEOUT_S} seconds"
    except exceptions.HTTPError:
        return False, "The connection broke"
    note = ", a redirect, which is never followed" if 300 <= response.status < 400 else ""
    return 200 <= response.status < 300, f"HTTP {response.status}{note}"
