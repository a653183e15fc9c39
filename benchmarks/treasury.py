"""Times a payment run from spreadsheet to statement: python benchmarks/treasury.py [ROWS...]

Each size runs in a process and a scratch SQLite installation of its own. There is a payee for
every ten rows, with three past payments each, brought in by a payee import.
"""

import os
import subprocess
import sys
from itertools import product
from string import ascii_lowercase

from benchmarks.timing import timed
from countersign.scratch import scratch_home
from countersign.serving import prepare_database

SIZES = ("250", "10000", "100000")


def run(rows: int) -> None:
    from django.utils import timezone

    from countersign.bank import Booked, file_of, imported, statement
    from countersign.stage import Stage, made_up_iban
    from governance.company.queries import time_zone

    stage = Stage()
    timezone.activate(time_zone())
    words = ("".join(letters).title() for letters in product(ascii_lowercase, repeat=3))
    payees = [(f"{next(words)} Supplies GmbH", made_up_iban(1000 + n)) for n in range(rows // 10)]

    history = ["Payee,IBAN,Phone,Date,Amount,Currency,Invoice number"] + [
        f"{name},{iban},+442079460{n % 1000:03},2024-0{month}-15,900.00,EUR,OLD-{month}"
        for n, (name, iban) in enumerate(payees)
        for month in (1, 2, 3)
    ]
    with timed(f"{rows:>7,}  import {len(payees):,} payees"):
        request = imported(stage, "payees", "\n".join(history).encode()).requests.get()
    with timed(f"{rows:>7,}  approve and register them"):
        stage.authorise(request)

    sheet = ["Payee,IBAN,Amount,Currency,Invoice number"] + [
        f"{','.join(payees[n % len(payees)])},{100 + n % 900}.50,EUR,INV-{n}" for n in range(rows)
    ]
    with timed(f"{rows:>7,}  import with screening"):
        batch = imported(stage, "payments", "\n".join(sheet).encode()).requests.get()
    with timed(f"{rows:>7,}  approve twice"):
        stage.gather_approvals(batch)
    with timed(f"{rows:>7,}  release to pain.001"):
        file = file_of(stage, batch)

    entries = map(Booked.paying, batch.lines.iterator())
    data = statement(stage.paying_account.number, *entries)
    with timed(f"{rows:>7,}  reconcile its statement"):
        imported(stage, "statements", data)
    batch.refresh_from_db()
    assert (file.count, batch.state) == (rows, "settled")


if __name__ == "__main__":
    if len(sizes := sys.argv[1:] or SIZES) > 1:
        for size in sizes:
            subprocess.run([sys.executable, __file__, size], check=True)
    else:
        os.environ["DJANGO_SETTINGS_MODULE"] = "countersign.settings"
        with scratch_home():
            prepare_database()
            run(int(sizes[0]))
