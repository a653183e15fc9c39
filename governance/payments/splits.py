"""Adding up the parts of a payment that may have been split to stay under a threshold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Sum
from django.utils import timezone

from governance.memory import remembered
from governance.money import Money
from governance.payments.models import Line
from governance.payments.queries import subtotals_of, sums_of
from governance.policy.document import Policy
from governance.policy.queries import Rates
from governance.requests.kinds import instructor_of
from governance.requests.models import PAID, UNDER_WAY, Mention, Request, State


@dataclass(frozen=True)
class Split:
    """This payment together with others that share its payee or its instructor."""

    shared: str  # "to Acme" or "instructed by Dana"
    total: Money | None  # In the base currency; None if a rate is unknown.

    @property
    def rank(self) -> float:
        return float("inf") if self.total is None else self.total.minor


def related_to(request: Request, *among: Q) -> QuerySet[Request, Any]:
    """The ids of the requests, among these, that share a payee or the instructor with this one.

    It is a union, not an OR, so that each part has an index and none grows with the years.
    """
    payees = request.mentions.filter(key__startswith="payee:").values("key")
    links = [Q(Exists(Mention.objects.filter(request=OuterRef("pk"), key__in=payees)))]
    if request.instructed_by_id:
        links.append(Q(instructed_by=request.instructed_by_id))
    ids = Request.objects.values("pk")
    first, *rest = (ids.filter(link, each) for link in links for each in among)
    return first.union(*rest)  # Not `all`, or PostgreSQL may run it again for each outer row.


def splits_of(request: Request, policy: Policy, rates: Rates) -> list[Split]:
    """Largest first."""
    own, instructor = subtotals_of(request), instructor_of(request)
    at, window = request.submitted_at or timezone.now(), timedelta(days=policy.split_window_days)
    to_payee: dict[int, list[Money]] = defaultdict(list)
    by_instructor = []
    for payee, instructed_by, money in _paid_nearby(request, at - window, at + window):
        to_payee[payee].append(money)
        if instructor and instructed_by == instructor.pk:
            by_instructor.append(money)

    shared = [each for each in own if each.payee in to_payee]
    for each in shared:
        to_payee[each.payee].append(each.money)
    names = {each.payee: each.payee_name for each in shared}
    splits = [Split(f"to {name}", rates.total(to_payee[payee])) for payee, name in names.items()]
    if by_instructor:
        total = rates.total([*by_instructor, *sums_of(own)])
        splits.append(Split(f"instructed by {instructor}", total))
    return sorted(splits, key=lambda split: -split.rank)


@remembered
def _paid_nearby(
    request: Request, start: datetime, end: datetime
) -> Sequence[tuple[int, int | None, Money]]:
    """What related requests pay, by payee and instructor."""
    # By exclusion, so that no database starts from the index of states.
    paid = Q(submitted_at__range=(start, end)) & ~Q(state__in=[s for s in State if s not in PAID])
    # One that is open counts however old it is: drip-feeding must not get round the window.
    related = related_to(request, paid, Q(state__in=UNDER_WAY))
    lines = Line.objects.filter(request__in=related, returned_on=None).exclude(request=request)
    sums = (
        lines.order_by()
        .values_list("payee", "request__instructed_by", "currency")
        .annotate(Sum("amount_minor"))
    )
    return [(payee, person, Money(minor, currency)) for payee, person, currency, minor in sums]
