"""Respelling the figures in a stored title, finding or ledger entry for the reader.

Such a sentence may quote what somebody typed, so only what can be read in one way is touched.
"""

import re
from datetime import UTC, datetime
from decimal import Decimal

from django.utils.formats import date_format, number_format

from governance.money import currencies, decimals

_FIGURES = re.compile(
    r"""
    (?<![\w.,/-])
    (?: (?P<currency>[A-Z]{3})\ (?P<amount>-?(?:0|[1-9]\d{0,2}(?:,\d{3})*)(?:\.(?P<cents>\d+))?)
      | (?P<day>[1-9]\d?\ [A-Z][a-z]{2}\ \d{4})(?:,\ (?P<time>\d\d:\d\d))?
      | (?P<number>
            ^[1-9]\d{0,2}(?:,\d{3})+(?=\ [a-z]|$)  # A count, as in "1,200 payments".
          | -?0\.\d+
          | -?[1-9]\d{0,2}\.\d(?=%)
        )
    )
    (?!\w|[.,]\d)
    """,
    re.VERBOSE | re.ASCII,
)


def respell(text: str) -> str:
    return _FIGURES.sub(_respelled, text)


def _respelled(found: re.Match[str]) -> str:
    if found["number"]:
        return _number(found["number"])
    if found["currency"]:
        return _amount(found["currency"], found["amount"], found["cents"] or "") or found[0]
    try:
        moment = datetime.strptime(
            f"{found['day']} {found['time'] or '0:0'}", "%d %b %Y %H:%M"
        ).replace(tzinfo=UTC)
    except ValueError:
        return found[0]
    return date_format(moment, "DATETIME_FORMAT" if found["time"] else "DATE_FORMAT")


def _amount(currency: str, amount: str, cents: str) -> str | None:
    if currency not in currencies():
        return None
    places = decimals(currency)
    # Somebody who types "EUR 1.000" means a thousand, and "KWD 1,000" may mean one.
    is_clear = len(cents) == places or (not cents and places < 3)
    return f"{currency} {_number(amount)}" if is_clear else None


def _number(text: str) -> str:
    return number_format(Decimal(text.replace(",", "")), force_grouping=True)
