"""What the dashboard, a freeze, erasure and reading Content Credentials cost, on SQLite.

python benchmarks/incidents.py pages --history 100000
python benchmarks/incidents.py actions --count 100
python benchmarks/incidents.py credentials --megabytes 100
"""

import io
import os
import wave
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.timing import timed
from countersign.scratch import scratch_home
from countersign.serving import prepare_database

HISTORY_DAYS = 3 * 365


@click.group()
@click.pass_context
def main(context):
    context.with_resource(scratch_home())
    os.environ["DJANGO_SETTINGS_MODULE"] = "countersign.settings"
    prepare_database()


def multiply(row, times, **changed):
    """Copy a row. `changed` maps columns to SQL in terms of the copy's number, n."""
    from django.db import connection

    meta = row._meta
    columns = [field.column for field in meta.concrete_fields if not field.auto_created]
    names = ", ".join(f'"{column}"' for column in columns)
    values = ", ".join(changed.get(column, f'"{column}"') for column in columns)
    with connection.cursor() as cursor:
        cursor.execute(
            f"WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies "
            f"WHERE n < {times}) INSERT INTO {meta.db_table} ({names}) "
            f"SELECT {values} FROM copies, {meta.db_table} WHERE {meta.pk.column} = %s",
            [getattr(row.pk, "hex", row.pk)],
        )


@main.command()
@click.option("--history", default=1000, help="Paid requests, each with a hold and a callback.")
def pages(history):
    from django.db import connection

    from countersign.stage import Stage
    from governance.incidents.actions import open_incident
    from governance.ledger.models import Head
    from tests.support import signed_in

    stage = Stage()
    paid = stage.pay()
    stage.attach(paid)
    stage.detector_dies(paid.recordings.get())
    stage.release(stage.authorise(paid))
    copy_id = "printf('%%032x', n)"
    when = f"datetime('now', (n * {HISTORY_DAYS}.0 / {history} - {HISTORY_DAYS}) || ' days')"
    multiply(paid, history, id=copy_id, number="n + 1", submitted_at=when, ended_at=when)
    multiply(paid.mentions.get(key__startswith="payee"), history, request_id=copy_id)
    multiply(paid.lines.get(), history, request_id=copy_id)
    multiply(paid.callbacks.get(), history, request_id=copy_id, at=when)
    multiply(paid.recordings.get(), history, id=copy_id, request_id=copy_id, attached_at=when)
    last = Head.objects.get().number
    for offset, event in enumerate(["hold.raised", "request.released"]):
        number = f"{last + offset} + 2 * n - 1"
        multiply(paid.entries.get(event=event), history, number=number, request_id=copy_id, at=when)
    Head.objects.update(number=last + 2 * history)
    connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")

    with timed("Open an incident on the payee of them all"):
        keys = [f"payee:{stage.supplier.pk}"]
        incident = open_incident(actor=stage.security, title="Timed", keys=keys)
    browser = signed_in(stage.security)
    paths = ["/dashboard/", "/dashboard/?days=90", "/dashboard/callbacks/confirmed/", "/privacy/"]
    for path in [*paths, "/incidents/", incident.get_absolute_url()]:
        assert browser.get(path, headers={"Host": "localhost"}).status_code == 200
        with timed(path):
            browser.get(path, headers={"Host": "localhost"})


@main.command()
@click.option("--count", default=10, help="Open requests, each with a recording.")
def actions(count):
    from countersign.stage import Stage
    from governance.incidents.actions import open_incident
    from governance.incidents.models import Incident
    from governance.jobs.models import Job
    from governance.requests.models import Request, State
    from tests.support import later
    from verification.privacy.actions import erase_expired
    from verification.recordings.models import Recording

    stage = Stage()
    for number in range(count):
        stage.attach(stage.invoice(str(number + 1)))
    with timed(f"Freeze {count} requests"):
        open_incident(actor=stage.security, title="Timed", keys=[f"payee:{stage.supplier.pk}"])

    Incident.objects.update(legal_hold=False)
    Request.objects.update(state=State.CANCELLED)
    Job.objects.update(state=Job.State.DONE)
    with later(days=365), timed(f"Erase {count} recordings"):
        while Recording.objects.filter(erased_at=None).exists():
            erase_expired()


@main.command()
@click.option("--megabytes", default=1)
def credentials(megabytes):
    from detection.provenance.reader import read_credentials
    from tests.incidents.credentials import signed

    sound = io.BytesIO()
    with wave.open(sound, "wb") as file:
        file.setparams((1, 2, 16_000, 0, "NONE", ""))
        file.writeframes(bytes(megabytes * 10**6))
    with TemporaryDirectory() as folder:
        plain, marked = Path(folder, "plain"), Path(folder, "marked")
        plain.write_bytes(sound.getvalue())
        marked.write_bytes(signed(sound.getvalue(), "trainedAlgorithmicMedia"))
        read_credentials(plain)  # Starts the sandbox.
        with timed("Without credentials"):
            assert not read_credentials(plain)
        with timed("With credentials"):
            assert read_credentials(marked).declares_ai


if __name__ == "__main__":
    main()
