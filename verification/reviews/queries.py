"""Cases are not stored. A request has one while a hold is queued or a review is required."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from governance.people.models import Person
from governance.people.rules import Role
from governance.policy.rules import Check, Need
from governance.requests import queries as requests
from governance.requests.actions import note_seen
from governance.requests.models import OPEN, Hold, Queue, Request, Requirement, State
from governance.requests.rules import Situation
from governance.signing import digest_of
from governance.web.inbox import Task
from verification.reviews.models import Report
from verification.reviews.rules import CLAIM_LASTS, DECIDE_WITHIN

REQUIRED_BY_POLICY = "Policy requires a security review of this, whatever the detector says."


@dataclass(frozen=True)
class Ground:
    """One reason why the case is here."""

    queue: Queue
    text: str
    since: datetime
    hold: Hold | None = None


@dataclass(frozen=True)
class Case:
    request: Request
    situation: Situation
    grounds: list[Ground]

    @property
    def queue(self) -> Queue:
        return min((ground.queue for ground in self.grounds), key=list(Queue).index)

    @property
    def opened_at(self) -> datetime:
        return min(ground.since for ground in self.grounds)

    @property
    def due_at(self) -> datetime:
        return min(ground.since + DECIDE_WITHIN[ground.queue] for ground in self.grounds)

    @property
    def fingerprint(self) -> str:
        """Of what the reviewer was shown, so that deciding lifts no hold that they never saw."""
        grounds = [(each.hold and each.hold.pk, each.text) for each in self.grounds]
        return digest_of([self.request.digest, grounds])

    @property
    def reviewer(self) -> Person | None:
        claim = getattr(self.request, "claim", None)
        if not claim or claim.at + CLAIM_LASTS < timezone.now():
            return None
        return claim.reviewer if self.is_open_to(claim.reviewer) else None

    def is_open_to(self, person: Person) -> bool:
        return not self.situation.reason_not_to(Check.REVIEW, person.pk)


def case_of(request: Request, situation: Situation) -> Case | None:
    grounds = [
        Ground(Queue(hold.queue), hold.reason, hold.queued_at, hold)
        for hold in request.holds.all()
        # An alert outlives its request: cancelling must not make it go away.
        if hold.is_queued and (request.is_open or hold.queue == Queue.ALERTS)
    ]
    if request.is_under_way and Need(Check.REVIEW) in situation.unmet:
        grounds.append(Ground(Queue.HIGH_STAKES, REQUIRED_BY_POLICY, request.revised_at))
    return Case(request, situation, grounds) if grounds else None


def open_cases() -> list[Case]:
    """Earliest deadline first."""
    queued = Hold.objects.filter(lifted_at=None, queued_at__lte=timezone.now())
    held = queued.filter(Q(request__state__in=OPEN) | Q(queue=Queue.ALERTS))
    review = Requirement.objects.filter(request=OuterRef("pk"), type=Check.REVIEW)
    to_review = Request.objects.filter(Exists(review), state=State.PENDING)
    ids = {*held.values_list("request", flat=True), *to_review.values_list("pk", flat=True)}
    candidates = requests.with_situations(Request.objects.filter(pk__in=ids))
    cases = [
        case
        for request in candidates.select_related("claim__reviewer")
        if (case := case_of(request, requests.situation_of(request)))
    ]
    return sorted(cases, key=lambda case: case.due_at)


def loose_reports() -> QuerySet[Report]:
    """Those that no request's case deals with."""
    return (
        Report.objects.filter(held=False, closed_at=None).select_related("reporter").order_by("pk")
    )


def tasks_for(person: Person) -> Iterator[Task]:
    if not person.has_any([Role.SECURITY]):
        return
    cases = [c for c in open_cases() if c.is_open_to(person) and c.reviewer in (None, person)]
    note_seen([case.request for case in cases], person)
    for case in cases:
        request = case.request
        what = f"{request}: {request.title}"
        yield Task("Review", what, request.get_absolute_url(), case.due_at, case.queue.label)
    for report in loose_reports():
        due_at = report.at + DECIDE_WITHIN[Queue.ALERTS]
        yield Task("Follow up", str(report), report.get_absolute_url(), due_at, Queue.ALERTS.label)
