"""Logs as one JSON object a line, without secrets or account numbers."""

import json
import logging
import re
from datetime import UTC, datetime
from typing import Any

from allauth.core import context
from django.core.exceptions import ImproperlyConfigured
from django.http import HttpRequest

HIDDEN = "[hidden]"

# What the group matches is kept, and the rest of each match is hidden.
_SENSITIVE = re.compile(
    r"""(
        /(?:join|begin|password/reset/key)/ | \bBearer\ | \bDETAIL:\ +
      | [?&](?:code|state|next|token|secret|X-Amz-[\w-]+)=
    ) (?: (?<=:\ )[^\n]* | (?<=:\ \ )[^\n]* | [^\s/&"']+ )
    | (://) [^\s/@]+ (?=@)                                     # A password in a URL.
    | () \b(?: [A-Z]{2}\d\d (?:\ [A-Z0-9]{4}){2,7} (?:\ [A-Z0-9]{1,3}\b)?   # An IBAN, in groups.
             | [A-Z]{2}\d\d[A-Z0-9]{11,30}\b
             | (?![0-9a-f]+\b)[a-z]{2}\d\d[a-z0-9]{11,30}\b )  # In lower case, but not a hash.
    | () (?<![\w.-]) (?![0-9]{8}-[0-9a-f]{4}-) \d{7,}\b        # A domestic number, not a UUID.
    """,
    re.VERBOSE,
)


def redact(value: Any) -> Any:
    """Hide by shape: text from libraries and exceptions was not written with care."""
    if isinstance(value, str):
        return _SENSITIVE.sub(lambda found: "".join(found.groups("")) + HIDDEN, value)
    if isinstance(value, dict):
        return {key: redact(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [redact(each) for each in value]
    return value


def client_of(request: HttpRequest) -> str | None:
    from allauth.core.internal.httpkit import get_client_ip  # Logging is set up before models.

    try:
        return get_client_ip(request)
    except ImproperlyConfigured:  # It passed fewer proxies than the settings say.
        return None


class JsonFormatter(logging.Formatter):
    """A record's `event` and `http` dictionaries become objects of the same names."""

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
        }
        details = {name: getattr(record, name, None) for name in ("event", "http")}
        details = {name: each for name, each in details.items() if isinstance(each, dict)}
        line |= details or {"message": record.getMessage()}
        if context.request:
            line["client"] = client_of(context.request)
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(redact(line), default=lambda value: redact(str(value)))
