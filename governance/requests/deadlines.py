"""Reminders, escalation and expiry."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from governance.ledger import actions as ledger
from governance.ledger.actions import action
from governance.notices.actions import notify
from governance.people import queries as people
from governance.people.rules import Role
from governance.policy.queries import current_policy
from governance.requests import holds, progress, queries, turns
from governance.requests.models import OPEN, UNDER_WAY, Hold, Request, State


@action
def expire() -> None:
    for request in Request.objects.filter(state__in=OPEN, expires_at__lt=timezone.now())[:200]:
        progress.close(request, State.EXPIRED)


@action
def chase() -> None:
    now = timezone.now()
    under_way = Request.objects.filter(state__in=UNDER_WAY)

    remind_after = timedelta(hours=current_policy().remind_after_hours)
    idle = under_way.filter(reminded=False, revised_at__lte=now - remind_after)
    for request in queries.with_situations(idle)[:100]:
        turns.announce(request, queries.situation_of(request), again="Reminder")
        Request.objects.filter(pk=request.pk).update(reminded=True)

    for request in under_way.filter(escalated=False, due_at__lte=now)[:100]:
        Request.objects.filter(pk=request.pk).update(escalated=True)
        ledger.append("request.escalated", request_id=request.pk)
        notify(
            people.addresses_of(Role.SECURITY, *request.kind.approver_roles),
            occasion=f"overdue:{request.pk}:{request.revision}",
            subject=f"{request} is overdue",
            text=f"{request} has waited past its deadline. See who can act on it.",
            path=request.get_absolute_url(),
        )

    # Holds that reached a queue by the clock alone, such as a recording that was never scored.
    surfaced = Hold.objects.filter(lifted_at=None, queued_at__range=(now - timedelta(hours=1), now))
    for hold in surfaced.filter(request__state__in=OPEN, raised_at__lt=F("queued_at")):
        holds.alert_security(hold)
