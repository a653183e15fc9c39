import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction

from django.db.models import Max
from django.utils import timezone

from governance.company.queries import base_currency
from governance.memory import remembered
from governance.money import Money, decimals
from governance.policy.document import Policy
from governance.policy.models import PolicyVersion, Rate
from governance.policy.quotes import Quote

RATE_GOES_STALE = timedelta(days=7)


@remembered
def _in_force() -> tuple[int, Policy]:
    version = PolicyVersion.objects.last()
    return (version.number, version.policy) if version else (0, Policy())


def current_policy() -> Policy:
    return _in_force()[1]


def current_version() -> int:
    return _in_force()[0]


@dataclass(frozen=True)
class Rates:
    base: str
    per_base: Mapping[str, Fraction]

    def total(self, amounts: Iterable[Money]) -> Money | None:
        """The sum in the base currency, rounded up, or None if any rate is unknown."""
        total = Fraction(0)
        for money in amounts:
            if money.currency not in self.per_base:
                return None
            total += Fraction(money.amount) / self.per_base[money.currency]
        return Money(math.ceil(total * 10 ** decimals(self.base)), self.base)


@remembered
def rates_on(day: date) -> Rates:
    """The latest rates known for that day. One that is a week old counts as unknown."""
    base = base_currency()
    fresh = Rate.objects.filter(day__lte=day, day__gt=day - RATE_GOES_STALE).order_by("day")
    known = {rate.currency: Fraction(rate.per_base) for rate in fresh}
    return Rates(base, known | {base: Fraction(1)})


def stale_from() -> date:
    """Rates of this day or earlier no longer count."""
    return timezone.localdate() - RATE_GOES_STALE


def latest_rates() -> dict[str, Rate]:
    """The newest rate of each currency, however old, in alphabetical order."""
    newest = dict(Rate.objects.values_list("currency").annotate(Max("day")))
    rates = Rate.objects.filter(day__in=set(newest.values())).order_by("currency")
    return {rate.currency: rate for rate in rates if rate.day == newest[rate.currency]}


def not_yet_known(quotes: Sequence[Quote]) -> list[Quote]:
    """The quotes that are new, or that correct a stored rate."""
    stored = Rate.objects.filter(day__gte=min(quote.day for quote in quotes))
    known = {(str(rate.day), rate.currency, Decimal(rate.per_base)) for rate in stored}
    return [
        each for each in quotes if (each.day, each.currency, Decimal(each.per_base)) not in known
    ]
