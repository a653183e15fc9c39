from collections.abc import Iterator

from governance.people.models import Person
from governance.requests import actions, queries, turns
from governance.requests.models import NOT_YET_KEYED, Request, State
from governance.requests.rules import Situation
from governance.web.inbox import Task


def tasks_for(person: Person) -> Iterator[Task]:
    verbs = {
        request: verb
        for request in queries.all_open()
        if person.has_any(request.kind.viewer_roles)
        and (verb := _verb(request, queries.situation_of(request), person))
    }
    unkeyed = queries.visible_requests(person).filter(NOT_YET_KEYED, released_by=person)
    verbs |= dict.fromkeys(unkeyed, "Key at the bank")
    actions.note_seen(verbs, person)
    for request, verb in verbs.items():
        flag = "Urgent" if request.urgent else ""
        yield Task(
            verb, f"{request}: {request.title}", request.get_absolute_url(), request.due_at, flag
        )


def _verb(request: Request, situation: Situation, person: Person) -> str:
    if request.state == State.DRAFT:
        return "Finish" if request.submitter_id == person.pk else ""
    if situation.is_authorised:
        return (
            "Release" if situation.staff[person.pk] in turns.releasers(request, situation) else ""
        )
    return "Approve" if situation.approval_open_to(person.pk) else ""
