from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from governance.company.models import Company
from governance.memory import remembered
from governance.money import Money


@remembered
def company() -> Company | None:
    """None until set-up begins."""
    return Company.objects.first()


def base_currency() -> str:
    if not (found := company()):
        raise Company.DoesNotExist
    return found.base_currency


def in_base(minor: int) -> Money:
    return Money(minor, base_currency())


def time_zone() -> ZoneInfo:
    return ZoneInfo(found.time_zone if (found := company()) else "UTC")


def start_of(day: date, *, plus_days: int = 0) -> datetime:
    """Midnight in the company's time zone."""
    # Kept clear of the calendar's ends, where converting to UTC overflows.
    day = min(max(day, date(1900, 1, 1)), date(9000, 1, 1))
    return datetime.combine(day + timedelta(days=plus_days), time.min, time_zone())


def is_live() -> bool:
    return bool((found := company()) and found.live_since)


def is_in_setup() -> bool:
    return bool((found := company()) and not found.live_since)
