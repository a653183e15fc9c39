from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db.models import prefetch_related_objects
from django.urls import reverse

from governance.people.models import Person
from governance.policy.rules import Check, Need
from governance.requests import queries as requests
from governance.requests.models import Request, State
from governance.requests.rules import CALLERS, Situation
from governance.web.inbox import Task
from verification.callbacks.rules import MISMATCH_CAUSE, RETRY_AFTER, Outcome


@dataclass(frozen=True)
class Due:
    """A callback that has still to be made. Nothing here gives the terms away."""

    request: Request
    need: Need
    situation: Situation
    retry_at: datetime | None

    @property
    def url(self) -> str:
        return reverse("callback", args=[self.request.pk, self.need.of])

    @property
    def due_at(self) -> datetime:
        return self.retry_at or self.request.due_at

    def is_open_to(self, person: Person) -> bool:
        barred = self.situation.reason_not_to(Check.CALLBACK, person.pk)
        return not barred and not is_with_security(self.request)


def is_with_security(request: Request) -> bool:
    holds = requests.holds_on(request)
    return any(hold.cause == MISMATCH_CAUSE and not hold.lifted_at for hold in holds)


def due_on(request: Request, situation: Situation) -> Iterator[Due]:
    """Prefetch `callbacks__number` when asking about many requests."""
    last = {attempt.number.contact: attempt for attempt in request.callbacks.all()}
    for need in situation.unmet if request.is_under_way else []:
        if need.check is Check.CALLBACK:
            attempt = last.get(need.of)
            unanswered = attempt and attempt.outcome == Outcome.NO_ANSWER
            yield Due(
                request,
                need,
                situation,
                attempt.at + RETRY_AFTER if attempt and unanswered else None,
            )


def all_due() -> list[Due]:
    pending = [request for request in requests.all_open() if request.state == State.PENDING]
    prefetch_related_objects(pending, "callbacks__number")
    due = [each for request in pending for each in due_on(request, requests.situation_of(request))]
    return sorted(due, key=lambda each: each.due_at)


def tasks_for(person: Person) -> Iterator[Task]:
    for due in all_due() if person.has_any(CALLERS) else []:
        if due.is_open_to(person):
            verb = "Ring again" if due.retry_at else "Call back"
            flag = "Urgent" if due.request.urgent else ""
            yield Task(verb, f"{due.request}: ring {due.need.name}", due.url, due.due_at, flag)
