"""Reading COUNTERSIGN_* variables. A bad one stops any command, with one line that names it."""

import os
import re
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

import click

PREFIX = "COUNTERSIGN_"
LOOPBACK = ("localhost", "127.0.0.1", "::1")
NAMES = """
    API_RATE CACHE CLAMAV_URL DATABASE_URL HOME LOG_LEVEL MAIL_FROM MAIL_URL METRICS_TOKEN MODELS
    OIDC_CLIENT_ID OIDC_CLIENT_SECRET OIDC_ISSUER OIDC_NAME PROXIES REDIS_URL S3_ENDPOINT S3_URL
    THREADS TOKEN UPLOAD_RATE URL WEBHOOK_HOSTS
""".split()


class BadSetting(click.ClickException):
    """It never quotes the value, which may hold a password."""

    def __init__(self, name: str, problem: str) -> None:
        super().__init__(f"{PREFIX}{name} {problem}.")


def refuse_misspellings() -> None:
    """Ignoring COUNTERSIGN_DATABSE_URL would quietly start a second, empty installation."""
    for name in (name.removeprefix(PREFIX) for name in os.environ if name.startswith(PREFIX)):
        if name in NAMES or name.startswith("TEST_"):
            continue
        for meant in get_close_matches(name, NAMES, n=1, cutoff=0.78):
            raise BadSetting(name, f"is not a setting. The nearest is {PREFIX}{meant}")


def text(name: str, default: str = "") -> str:
    """Empty is the same as not set."""
    assert name in NAMES
    return os.environ.get(PREFIX + name, "").strip() or default


def matching(name: str, pattern: str, wanted: str, default: str = "") -> str:
    if (value := text(name, default)) and not re.fullmatch(pattern, value):
        raise BadSetting(name, f"must be {wanted}")
    return value


def rate(name: str, default: str) -> str:
    return matching(name, r"[1-9][0-9]{0,8}/(second|minute|hour|day)", f"like {default}", default)


def required(name: str, *, by: str) -> str:
    if not (value := text(name)):
        raise BadSetting(name, f"must be set when {PREFIX}{by} is")
    return value


def require_folder(name: str) -> None:
    if (value := text(name)) and not Path(value).is_dir():
        raise BadSetting(name, "must be a folder that exists")


def url(name: str, schemes: Collection[str], *, like: str, default: str = "") -> str:
    if value := text(name, default):
        try:
            parts = urlsplit(value)
            _ = parts.port
        except ValueError:
            parts = urlsplit("")
        if parts.scheme not in schemes or not _has_place(parts):
            raise BadSetting(name, f"must be like {like}")
    return value


def _has_place(parts: SplitResult) -> bool:
    return bool(parts.hostname) or (parts.scheme.startswith("postgres") and len(parts.path) > 1)


def secure_url(name: str, *, like: str, default: str = "") -> str:
    """Passwords travel to it, so plain HTTP may not leave this computer."""
    value = url(name, ["http", "https"], like=like, default=default).rstrip("/")
    if value.lower().startswith("http:") and urlsplit(value).hostname not in LOOPBACK:
        raise BadSetting(name, "must start with https://, except on localhost")
    return value


def site_url() -> str:
    like = "https://countersign.example.com"
    parts = urlsplit(secure_url("URL", like=like, default="http://localhost:8000"))
    if parts.path or parts.query or parts.fragment or parts.username:
        raise BadSetting("URL", f"must be like {like}, with nothing after the host and port")
    origin = f"{parts.scheme}://{parts.netloc.lower()}"  # As browsers send it, for passkeys.
    return origin.removesuffix(":443" if parts.scheme == "https" else ":80")
