"""Dates and numbers as the reader writes them. The words stay English.

Whatever is stored, mailed or exported has one spelling, that of `formats.en`. Only pages differ.
"""

import re
from functools import lru_cache
from operator import eq
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.numbers import get_decimal_symbol, get_group_symbol
from django.conf import settings
from django.utils.formats import get_format

#: Each has a folder in `formats`, but for the first.
CONVENTIONS = ("en-gb", "en-us", "en-au", "en-in", "en-de", "en-fr", "en-ch", "en-jp", "en-se")

_FIRST_TAG = re.compile(r"[A-Za-z]{2,3}(?:-[A-Za-z]{4})?(?:-[A-Za-z]{2}|-[0-9]{3})?\b")


def conventions_for(accept_language: str) -> str:
    """The nearest to those of the browser's first language."""
    tag = _FIRST_TAG.match(accept_language)
    return _nearest(tag[0].lower()) if tag else settings.LANGUAGE_CODE


@lru_cache(maxsize=256)
def _nearest(tag: str) -> str:
    try:
        wanted = _habits_in(Locale.parse(tag, sep="-"))
    except UnknownLocaleError, ValueError:
        return _nearest(tag.partition("-")[0]) if "-" in tag else settings.LANGUAGE_CODE
    return max(CONVENTIONS, key=lambda each: list(map(eq, wanted, _habits_of(each), strict=True)))


class _Habits(NamedTuple):
    """Those that would mislead most come first."""

    decimal_mark: str
    thousands_mark: str
    lakhs: bool
    date_begins_with: str
    twelve_hours: bool


def _habits_in(locale: Locale) -> _Habits:
    return _Habits(
        decimal_mark=get_decimal_symbol(locale),
        thousands_mark=_plain(get_group_symbol(locale)),
        lakhs=locale.decimal_formats[None].grouping == (3, 2),
        date_begins_with=locale.date_formats["short"].pattern[0].lower(),
        twelve_hours="h" in re.sub("'.*?'", "", locale.time_formats["short"].pattern),
    )


def _habits_of(conventions: str) -> _Habits:
    def setting(name: str) -> str:
        return get_format(name, conventions)

    return _Habits(
        decimal_mark=setting("DECIMAL_SEPARATOR"),
        thousands_mark=_plain(setting("THOUSAND_SEPARATOR")),
        lakhs=isinstance(setting("NUMBER_GROUPING"), tuple),
        date_begins_with={"j": "d", "M": "m", "Y": "y"}[setting("DATE_FORMAT")[0]],
        twelve_hours="A" in setting("TIME_FORMAT"),
    )


def _plain(mark: str) -> str:
    return " " if mark.isspace() else mark.replace("’", "'")
