from dataclasses import dataclass
from datetime import tzinfo
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django.conf import settings
from django.http import HttpRequest
from django.urls import resolve, reverse
from django.utils import timezone

from governance.company.queries import company
from governance.people.models import Person
from governance.people.rules import Role
from governance.topic import Link, topics


@dataclass(frozen=True)
class MenuItem:
    link: Link
    path: str
    roles: frozenset[Role]


@cache
def _menu() -> list[MenuItem]:
    paths = {link: reverse(link.url_name) for topic in topics() for link in topic.links}
    return [MenuItem(link, path, vars(resolve(path).func)["roles"]) for link, path in paths.items()]


_known_zones = cache(available_timezones)


def readers_zone(request: HttpRequest) -> tzinfo:
    """For showing times only. Days in rules and periods always follow the company's zone."""
    name = request.COOKIES.get("__Host-zone" if settings.OVER_HTTPS else "zone", "")
    return ZoneInfo(name) if name in _known_zones() else timezone.get_current_timezone()


def frame(request: HttpRequest) -> dict[str, Any]:
    """What surrounds every page."""
    person = getattr(request, "user", None)
    if not isinstance(person, Person):
        return {}
    menu: dict[str, list[MenuItem]] = {}
    for item in _menu():
        if person.has_any(item.roles):
            menu.setdefault(item.link.section, []).append(item)
    within = [item for item in _menu() if request.path.startswith(item.path)]
    here = max(within, key=lambda item: len(item.path), default=None)
    return {
        "menu": menu,
        "here": here,
        "zone": readers_zone(request),
        "company": company(),
        "roles": person.current_roles,
    }
