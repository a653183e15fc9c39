from governance.topic import Link, Topic


class People(Topic):
    default = True
    name = "governance.people"
    links = (Link("People", "people", "Records"),)
    inbox = ("governance.people.inbox.tasks_for",)
    sweeps = ("governance.people.actions.suspend_expired", "governance.people.sessions.prune")
    events = {
        "person.changed": "{name}: {summary}",
        "person.invited": "Sent {name} an invitation",
        "person.suspended": "Suspended {name}: {why}",
        "person.joined": "Accepted their invitation",
        "person.signed_in": "Signed in",
        "person.signed_out": "Signed out everywhere",
        "person.signed_out_by_other": "Signed {name} out everywhere",
        "session.ended": "Signed out one of their browsers",
        "password.changed": "Chose a new password",
        "factor.added": "Added a second factor ({type})",
        "factor.removed": "Removed a second factor ({type})",
        "factor.reset": "Reset the second factors of {name}",
        "delegation.granted": "{delegate_name} stands in for {approver_name}, "
        "{first_day} to {last_day}",
        "token.issued": "Made the API token “{name}”",
        "token.revoked": "Revoked the API token “{name}”",
        "recovery.announced": "Gave notice from the host that {name} is to become an approver",
        "recovery.stopped": "Stopped the recovery that would have made {name} an approver",
    }

    def ready(self) -> None:
        import governance.people.signals  # noqa: F401
