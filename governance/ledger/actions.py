"""The wrapper around every change, and the evidence that each one leaves."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from copy import copy
from functools import wraps
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import timezone, translation

from governance import memory
from governance.ledger import chain
from governance.ledger.models import Entry, Head, sentences
from governance.refusals import Refused
from governance.signing import canonical

if TYPE_CHECKING:
    from governance.people.models import Person


_acting = ContextVar("acting", default=False)


def take_lock() -> None:
    """Wait for every other action to finish.

    The chain puts all commits in one order anyway. Taking that lock first costs little, and
    makes rules that span requests (split payments, a role revoked mid-approval, an account
    changed during a release) as safe as those that do not, with no lock order to get wrong.
    """
    _locked_head()


@memory.remembered
def _locked_head() -> Head:
    return Head.objects.select_for_update().get_or_create(pk=1)[0]


def action[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Run in one transaction, under the lock. A refusal is rolled back, then recorded.

    An action called by another joins its transaction. Slow work, such as reading a file or
    talking to a server, belongs before the action or in a job.
    """

    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        if _acting.get():
            return function(*args, **kwargs)
        try:
            # What it stores is spelled one way, whoever acts.
            with (
                translation.override(settings.LANGUAGE_CODE),
                memory.remembering(),
                transaction.atomic(),
            ):
                # Reset inside the transaction, so that on-commit callbacks may act in turn.
                token = _acting.set(True)
                try:
                    take_lock()
                    return function(*args, **kwargs)
                finally:
                    _acting.reset(token)
        except Refused as refusal:
            named: dict[str, Any] = kwargs
            record_refusal(
                refusal,
                attempt=function.__name__.replace("_", " "),
                actor=named.get("actor"),
                request_id=named.get("request_id"),
            )
            raise

    return run


def append(
    event: str, /, *, actor: Person | None = None, request_id: UUID | None = None, **data: Any
) -> Entry:
    """Add an entry, in the transaction of the change that it describes.

    Entries are for ever: keep out whatever retention may have to erase.
    """
    return append_all(event, [data], actor=actor, request_id=request_id)[0]


def append_all(
    event: str,
    rows: Iterable[dict[str, Any]],
    *,
    actor: Person | None = None,
    request_id: UUID | None = None,
) -> list[Entry]:
    """An entry for each row of data, in two queries however many there are."""
    if not _acting.get():
        raise RuntimeError("Only an @action may write to the ledger.")
    if event not in sentences():
        raise LookupError(f"No topic declares the event {event!r}.")
    head, entries, at = copy(_locked_head()), [], timezone.now()
    for number, data in enumerate(rows, start=head.number + 1):
        entry = Entry(number=number, at=at, event=event, actor=actor, request_id=request_id)
        entry.body = canonical(
            {
                "number": number,
                "at": at,
                "event": event,
                "actor": actor and {"id": actor.pk, "name": actor.name},
                "request": request_id,
                "data": data,
            }
        )
        entry.hash = chain.link(head.hash, entry.body)
        head.number, head.hash = number, entry.hash
        entries.append(entry)
    Entry.objects.bulk_create(entries, batch_size=2000)
    memory.store(head, as_answer_to=_locked_head)
    return entries


@action
def record(
    event: str, /, *, actor: Person | None = None, request_id: UUID | None = None, **data: Any
) -> None:
    """Note something that changes nothing else, such as a download."""
    append(event, actor=actor, request_id=request_id, **data)


@action
def record_refusal(
    refusal: Refused, *, attempt: str, actor: Person | None, request_id: UUID | None
) -> None:
    append(
        "refused",
        actor=actor,
        request_id=request_id,
        attempt=attempt,
        code=refusal.code,
        message=str(refusal),
    )
    if refusal.then:
        refusal.then()
