"""The screening rules for payment lines. They work on unsaved lines too, for previews."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from uuid import UUID

from django.db.models import Exists, OuterRef, Subquery
from django.utils import timezone
from django.utils.formats import date_format

from governance.lookups import in_parts
from governance.money import Money
from governance.numbers.models import RegisteredNumber
from governance.payees.models import PastPayment, Payee, PayeeAccount
from governance.payees.screening import Directory
from governance.payments.models import Line
from governance.payments.queries import counted_lines
from governance.policy.document import Policy, Screening
from governance.requests.kinds import Finding
from governance.requests.models import PAID

UNUSUAL_FACTOR = 3
HISTORY_NEEDED = 3
RECURS_AFTER = timedelta(days=20)


def screen(lines: Sequence[Line], policy: Policy, *, own: UUID | None = None) -> Iterator[Finding]:
    """Lines need their `position`, `payee` and `account`. `own` is their request, if saved."""
    by_payee: dict[int, list[Line]] = defaultdict(list)
    for line in lines:
        by_payee[line.payee_id].append(line)
    yield from _accounts(by_payee, policy)
    yield from _duplicates(lines, own)
    yield from _unusual_amounts(lines)


def _accounts(by_payee: dict[int, list[Line]], policy: Policy) -> Iterator[Finding]:
    directory = Directory(lines[0].bank_account for lines in by_payee.values())
    since = timezone.now() - timedelta(days=policy.established_after_days)
    changed: dict[int, datetime | None] = {}
    renumbered: dict[str, datetime] = {}
    earlier = RegisteredNumber.objects.filter(contact=OuterRef("contact"), pk__lt=OuterRef("pk"))
    # Those from set-up have no request, and replaced nothing.
    new_numbers = RegisteredNumber.objects.filter(
        Exists(earlier), registered_at__gte=since
    ).exclude(request=None)
    for payees in in_parts(list(by_payee)):
        retired = PayeeAccount.objects.filter(payee__in=payees, retired_at__gte=since)
        changed.update(retired.order_by("pk").values_list("payee", "retired_at"))
        contacts = [by_payee[payee][0].payee.contact.key for payee in payees]
        renumbered.update(
            new_numbers.filter(contact__in=contacts).values_list("contact", "registered_at")
        )

    for payee, lines in by_payee.items():
        name, account = lines[0].payee_name, lines[0].account
        if account.first_paid_on:
            found = list(directory.shared_account(name, account.bank_account, payee))
        else:
            first = Finding(Screening.FIRST_PAYMENT, f"This account of {name} has never been paid.")
            found = [first, *directory.findings(name, account.bank_account, payee)]
        changes = {
            "account": changed.get(payee),
            "number": renumbered.get(lines[0].payee.contact.key),
        }
        for what, when in changes.items():
            if when:
                text = f"{name} got a new {what} on {date_format(timezone.localdate(when))}."
                found.append(Finding(Screening.RECENT_CHANGE, text))
        yield from (replace(each, position=line.position) for line in lines for each in found)


@dataclass(frozen=True)
class _Earlier:
    where: str
    money: Money
    day: date


def _duplicates(lines: Sequence[Line], own: UUID | None) -> Iterator[Finding]:
    earlier: dict[tuple[int, str], list[_Earlier]] = defaultdict(list)
    columns = ("payee", "invoice_key", "amount_minor", "currency")
    for keys in in_parts(list({line.invoice_key for line in lines} - {""})):
        paid = counted_lines().filter(invoice_key__in=keys).exclude(request=own)
        for payee, key, minor, code, day, number in paid.values_list(
            *columns, "pay_on", "request__number"
        ):
            earlier[payee, key].append(_Earlier(f"R-{number}", Money(minor, code), day))
        past = PastPayment.objects.filter(invoice_key__in=keys)
        for payee, key, minor, code, day in past.values_list(*columns, "paid_on"):
            where = f"a payment of {day.day} {day:%b %Y}"
            earlier[payee, key].append(_Earlier(where, Money(minor, code), day))

    for line in (line for line in lines if line.invoice_key):
        known = earlier[line.payee_id, line.invoice_key]
        if twin := _twin_of(line, known):
            invoice = line.invoice_number or line.reference
            text = f"“{invoice}” from {line.payee_name} is also in {twin.where} ({twin.money})."
            yield Finding(Screening.DUPLICATE, text, line.position)
        else:
            known.append(_Earlier(f"line {line.position}", line.money, line.pay_on))


def _twin_of(line: Line, known: Sequence[_Earlier]) -> _Earlier | None:
    if line.invoice_number:
        return next(iter(known), None)
    # A bare reference may be a customer number, so the amount must match too; and rent repeats.
    same = [each for each in known if each.money == line.money]
    recent = [each for each in same if abs(line.pay_on - each.day) < RECURS_AFTER]
    return next(iter(recent if len(same) > 1 else same), None)


def _unusual_amounts(lines: Sequence[Line]) -> Iterator[Finding]:
    # Few lines pass the first test, which is much the quicker.
    large = [line for line, _ in _far_above_history(lines, needed=1)]
    for line, most in _far_above_history(large, needed=HISTORY_NEEDED):
        text = (
            f"{line.money} is more than {UNUSUAL_FACTOR} times the most that "
            f"{line.payee_name} has been paid, {Money(most, line.currency)}."
        )
        yield Finding(Screening.UNUSUAL_AMOUNT, text, line.position)


def _far_above_history(lines: Sequence[Line], *, needed: int) -> Iterator[tuple[Line, int]]:
    largest = {
        currency: _largest_paid(
            {line.payee_id for line in lines if line.currency == currency}, currency, needed
        )
        for currency in {line.currency for line in lines}
    }
    for line in lines:
        most = largest[line.currency].get(line.payee_id)
        if most and line.amount_minor > UNUSUAL_FACTOR * most:
            yield line, most


def _largest_paid(payees: set[int], currency: str, needed: int) -> dict[int, int]:
    """For those paid `needed` times or more. It reads only the top few of each."""
    top = [
        Subquery(
            paid.filter(payee=OuterRef("pk"), currency=currency)
            .order_by("-amount_minor")
            .values("amount_minor")[place : place + 1]
        )
        for paid in (counted_lines(PAID), PastPayment.objects.all())
        for place in range(needed)
    ]
    largest = {}
    for some in in_parts(list(payees)):
        for payee, *found in Payee.objects.filter(pk__in=some).order_by().values_list("pk", *top):
            if len(amounts := list(filter(None, found))) >= needed:
                largest[payee] = max(amounts)
    return largest
