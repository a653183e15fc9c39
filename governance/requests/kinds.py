"""What a kind of request supplies. Settings list the kinds in REQUEST_KINDS."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

from django.conf import settings
from django.urls import reverse
from django.utils.module_loading import import_string

from governance.formats.accounts import compact
from governance.people.models import Person
from governance.people.queries import everybody
from governance.people.rules import SEE_PAYMENTS, Role
from governance.policy.document import Policy, Screening
from governance.policy.rules import Category, Contact, Facts
from governance.refusals import Refused
from governance.requests.models import Request
from governance.requests.rules import Capacity

if TYPE_CHECKING:
    from governance.requests.forms import RequestForm


@dataclass(frozen=True)
class Proposal:
    """The terms that somebody asks for, checked by the kind's form."""

    kind: str
    details: dict[str, Any]
    purpose: str = ""
    channel: str = ""
    instructed_by: Person | None = None
    urgent: bool = False
    secret: bool = False
    no_recording_reason: str = ""
    imported: bool = False
    #: Unsaved rows that belong to the terms, such as a payment's lines.
    parts: Sequence[Any] = ()
    #: Said of the recordings that come with it. Not terms, so not in the digest.
    about_recordings: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Finding:
    """What a screening rule noticed. Policy says whether it only informs, or blocks."""

    rule: Screening
    text: str
    position: int | None = None  # Of the payment line that it is about.


@dataclass(frozen=True)
class Question:
    """Something for the contact to state on a callback. Its label gives nothing away."""

    name: str
    label: str
    #: Raises a ValueError, fit to show, if the answer cannot be read at all.
    matches: Callable[[str], bool] = field(repr=False)
    help_text: str = ""


def last_four(label: str, of: str) -> Question:
    def matches(answer: str) -> bool:
        if len(stated := compact(answer)) < min(4, len(of)):
            raise ValueError("Type at least the last four characters.")
        return of.endswith(stated)

    return Question("last_four", label, matches)


def instructor_of(request: Request) -> Person | None:
    """As they stand now."""
    return everybody()[request.instructed_by_id] if request.instructed_by_id else None


class Kind:
    key: ClassVar[str]
    label: ClassVar[str]
    #: One line under its name on the "New request" page.
    summary: ClassVar[str]
    category: ClassVar[Category]
    #: None for a kind that has a page of its own to start from.
    form_class: ClassVar[type[RequestForm] | None] = None

    submitter_roles: ClassVar[frozenset[Role]] = frozenset({Role.FINANCE})
    approver_roles: ClassVar[frozenset[Role]] = frozenset({Role.APPROVER})
    viewer_roles: ClassVar[frozenset[Role]] = SEE_PAYMENTS
    #: Who releases it. With nobody here, it takes effect as soon as it is authorised.
    releaser_roles: ClassVar[frozenset[Role]] = frozenset()
    default_route: ClassVar[str] = ""
    #: Somebody gave an instruction, which is what a callback checks.
    instructed: ClassVar[bool] = False
    #: Shown under the terms, with `context`.
    template: ClassVar[str] = ""

    def start_url(self) -> str:
        """Where the "New request" page sends people."""
        return reverse("request-new", args=[self.key])

    # --- Its terms

    def worth(self, request: Request) -> int | None:
        """In minor units of the base currency at today's rates, or None if one is unknown."""
        return 0

    def entity(self, request: Request) -> str:
        return ""

    def title(self, request: Request) -> str:
        raise NotImplementedError

    def rows(self, request: Request) -> dict[str, str]:
        """The details in words, for the approver and for comparing revisions."""
        raise NotImplementedError

    def part_rows(self, request: Request) -> dict[str, str]:
        """The parts in words, for comparing revisions."""
        return {}

    def context(self, request: Request, query: dict[str, str]) -> dict[str, Any]:
        return {}

    def store_parts(self, request: Request, parts: Sequence[Any]) -> None:
        """Replace the request's parts."""

    def stored_parts(self, request: Request) -> list[dict[str, Any]]:
        """The parts as the database has them now. They go into the digest."""
        return []

    def is_editable(self, request: Request) -> bool:
        return False

    def open_until(self, request: Request) -> datetime | None:
        """A reason to stay open for longer than policy says."""
        return None

    # --- Its parties

    def parties(self, request: Request) -> Iterable[tuple[int, Capacity]]:
        """The people who benefit from it, or whom it is about."""
        return ()

    def mentions(self, request: Request) -> Iterable[str]:
        return ()

    def contacts(self, request: Request) -> tuple[Contact, ...]:
        person = instructor_of(request)
        return (Contact(f"person:{person.pk}", person.name),) if person else ()

    # --- Its checks

    def facts(self, request: Request, policy: Policy) -> Facts:
        return Facts(self.key, self.category, request.channel, contacts=self.contacts(request))

    def findings(self, request: Request, policy: Policy) -> Iterable[Finding]:
        return ()

    def read_back(self, request: Request, contact: str) -> list[Question]:
        """What the contact must state. Empty if these terms do not concern them."""
        return []

    def on_submit(self, request: Request) -> None:
        """Runs in the action that submits or edits it, and may refuse."""

    # --- Its release

    def obstacles(self, request: Request) -> Iterator[Refused]:
        """Whatever besides requirements and holds would stop a release now."""
        return iter(())

    def carry_out(self, request: Request, policy: Policy) -> None:
        """Make the change. It runs once, in the action that releases."""


class Administration(Kind):
    """A change to Countersign itself. Security may sign too, so that a small team can make it."""

    category = Category.ADMINISTRATION
    submitter_roles = frozenset({Role.ADMINISTRATOR, Role.SECURITY})
    approver_roles = frozenset({Role.APPROVER, Role.SECURITY})
    viewer_roles = frozenset(Role)


@cache
def kinds() -> dict[str, Kind]:
    loaded: list[Kind] = [import_string(path)() for path in settings.REQUEST_KINDS]
    return {kind.key: kind for kind in loaded}
