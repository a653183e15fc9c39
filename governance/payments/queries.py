from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from django.db.models import Count, Min, QuerySet, Sum

from governance.formats.accounts import BankAccount
from governance.memory import remembered
from governance.money import Money
from governance.payees.models import PayeeAccount
from governance.payments.models import Line
from governance.requests.models import PAID, UNDER_WAY, Request, State

#: The states in which money has gone, or may still go.
COUNTED = (*UNDER_WAY, *PAID)
#: The states of a request that came to nothing.
ABANDONED = (State.REJECTED, State.CANCELLED, State.EXPIRED)


def totals_of(lines: QuerySet[Line]) -> list[Money]:
    """One for each currency."""
    sums = lines.order_by("currency").values_list("currency").annotate(Sum("amount_minor"))
    return [Money(minor, currency) for currency, minor in sums]


def accounts_in(request: Request) -> QuerySet[PayeeAccount]:
    return PayeeAccount.objects.filter(pk__in=request.lines.values("account")).select_related(
        "payee"
    )


@remembered
def accounts_of(request: Request) -> Mapping[int, PayeeAccount]:
    return accounts_in(request).in_bulk()


@dataclass(frozen=True)
class Subtotal:
    """A payment's lines to one account in one currency, as they were signed."""

    account: int
    payee: int
    payee_name: str
    bank_account: BankAccount
    money: Money
    count: int
    pay_by: date


@remembered
def subtotals_of(request: Request) -> Sequence[Subtotal]:
    """What most rules need of the lines, and far less to read than a large run's lines."""
    signed = ("scheme", "number", "bank_code", "bic", "bank_country")
    groups = (
        request.lines.order_by("account")
        .values_list("account", "payee", "payee_name", "currency", *signed)
        .annotate(Sum("amount_minor"), Count("pk"), Min("pay_by"))
    )
    return [
        Subtotal(account, payee, name, BankAccount(*bank), Money(minor, currency), count, day)
        for account, payee, name, currency, *bank, minor, count, day in groups
    ]


def sums_of(subtotals: Iterable[Subtotal]) -> list[Money]:
    """One for each currency."""
    sums: Counter[str] = Counter()
    for each in subtotals:
        sums[each.money.currency] += each.money.minor
    return [Money(minor, currency) for currency, minor in sorted(sums.items())]


def counted_lines(states: Sequence[State] = COUNTED) -> QuerySet[Line]:
    # By exclusion, so that no database starts from the index of states, which most requests share.
    others = [state for state in State if state not in states]
    return Line.objects.filter(returned_on=None).exclude(request__state__in=others).order_by()
