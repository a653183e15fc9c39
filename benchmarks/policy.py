"""Times policy, rates, webhooks and access reviews: python benchmarks/policy.py [REQUESTS]

It runs in a scratch SQLite installation. Webhooks go to a server that it starts on loopback.
"""

import logging
import os
import sys
import threading
from copy import copy
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

from benchmarks.timing import timed
from countersign.scratch import scratch_home
from countersign.serving import prepare_database


class Accepting(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *args: object) -> None:
        pass


def add_history(model_request, total: int) -> None:
    """Copies of one paid invoice, with other amounts, spread over the last 90 days."""
    from governance.payments.models import Line
    from governance.requests.models import Request

    model_line, requests, lines = model_request.lines.get(), [], []
    for number in range(Request.objects.count() + 1, total + 1):
        request, line = copy(model_request), copy(model_line)
        request.pk, request.number, request.tier_minor = uuid4(), number, number * 7919 % 10**7
        request.submitted_at -= timedelta(minutes=number * 31 % (89 * 24 * 60))
        line.pk, line.request = None, request
        requests.append(request)
        lines.append(line)
    Request.objects.bulk_create(requests, batch_size=2000)
    Line.objects.bulk_create(lines, batch_size=2000)


def policies(stage, most: int) -> None:
    from governance.people.models import Person
    from governance.policy.changes import coverage_today
    from governance.policy.document import Channel, Policy, Step, Tier
    from governance.policy.replay import replay
    from governance.recertification.queries import access_today

    tiers = [
        Tier(
            name=f"Tier {n}",
            kinds=("payment",),
            from_amount=5000 * n,
            channels=(list(Channel)[n % len(Channel)],),
            steps=(Step(group="Treasury"), Step()),
            ordered=True,
        )
        for n in range(20)
    ]
    policy = Policy(groups={"Treasury": (stage.approver.pk,)}, tiers=tuple(tiers))
    paid = stage.release(stage.authorise(stage.invoice()))
    for total in sorted({100, min(10_000, most), most}):
        add_history(paid, total)
        with timed(f"Replay 20 tiers, {total:,} requests in 90 days"):
            replay(Policy(), policy)

    roles = ["finance", "approver", "approver", "security"]
    for total in (8, 300):
        Person.objects.bulk_create(
            Person(name=f"Person {n}", email=f"{n}@example.com", roles=[roles[n % 4]])
            for n in range(Person.objects.count(), total)
        )
        with timed(f"Check 20 tiers against {total} people"):
            coverage_today(policy)
        with timed(f"List the access of {total} people"):
            access_today()


def rates() -> None:
    from django.utils import timezone

    from governance.money import currencies
    from governance.policy.actions import load_rates
    from governance.policy.quotes import quotes_in

    today, codes = timezone.localdate(), sorted(currencies() - {"EUR"})[:30]
    for days in (1, 7000):
        rows = [f"{today - timedelta(n)},{','.join(['1.2345'] * 30)}" for n in range(days)]
        data = "\n".join([f"Date,{','.join(codes)}", *rows]).encode()
        with timed(f"Load 30 currencies from a file of {days:,} days"):
            load_rates(quotes_in(data, base="EUR", today=today))


def webhooks(stage, server: ThreadingHTTPServer) -> None:
    from governance.jobs.models import Job
    from governance.jobs.running import run_job
    from governance.ledger.actions import action, append_all
    from governance.webhooks import delivery, logs
    from governance.webhooks.models import Delivery

    address = f"http://127.0.0.1:{server.server_port}/"
    fields = {"name": "SIEM", "address": address, "style": "json", "feeds": ["everything"]}
    stage.gather_approvals(stage.ask("webhook", stage.admin, **fields))
    logs.logger.handlers, logs.logger.propagate = [logging.FileHandler(os.devnull)], False
    logs.log_new_entries()
    for count in (100, 1000):
        action(append_all)("person.signed_in", [{}] * count, actor=stage.clerk)
        with timed(f"Log {count:,} events"):
            logs.log_new_entries()
        with timed(f"Deliver {count:,} events"):
            delivery.dispatch()
            while job := Job.objects.filter(state=Job.State.WAITING, attempts=0).first():
                run_job(job.pk)
        assert not Delivery.objects.filter(delivered_at=None).exists()


def main(most: int) -> None:
    with scratch_home(), ThreadingHTTPServer(("127.0.0.1", 0), Accepting) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        os.environ["DJANGO_SETTINGS_MODULE"] = "countersign.settings"
        os.environ["COUNTERSIGN_WEBHOOK_HOSTS"] = f"127.0.0.1:{server.server_port}"
        prepare_database()

        from countersign.stage import Stage

        stage = Stage()
        webhooks(stage, server)
        rates()
        policies(stage, most)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 30_000)
