"""An embedded installation is backed up under load, and restored to all that Compose runs."""

import json
import re
import signal
import ssl
import time
from contextlib import ExitStack
from types import SimpleNamespace

import httpx2
import oidc_provider_mock
import psutil
import pytest
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from prometheus_client.parser import text_string_to_metric_families

from tests import servers
from tests.ops.busy_company import PASSWORD, RECORDING
from tests.ops.support import Installation, caddy, free_ports, require, seaweedfs
from tests.servers import is_listening, wait_for

METRICS_TOKEN = "a-token-for-prometheus"


def summary_of(installation):
    code = "import json, tests.ops.contents as c; print(json.dumps(c.summary()))"
    return json.loads(installation.python(code))


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("embedded")
    site, facts, backup = Installation(folder / "home"), folder / "facts", folder / "backup.tar"
    with site.running("tests.ops.busy_company", facts, log=folder / "log") as load:
        wait_for(lambda: load.poll() or (facts.exists() and facts.read_text()), within_s=300)
        done = site.command("backup", backup)
        assert (done.returncode, load.poll()) == (0, None), (
            done.stderr + (folder / "log").read_text()
        )
    return SimpleNamespace(site=site, backup=backup, **json.loads(facts.read_text()))


@pytest.fixture(scope="module")
def stack(embedded, tmp_path_factory):
    require("initdb", "redis-server", "weed", "caddy")
    folder = tmp_path_factory.mktemp("stack")
    log = folder / "log"
    with ExitStack() as running:
        start = running.enter_context
        postgres, redis = start(servers.postgres()), start(servers.redis())
        provider = (
            f"http://localhost:{start(oidc_provider_mock.run_server_in_thread()).server_port}"
        )
        settings = {
            "DATABASE_URL": postgres.url,
            "REDIS_URL": redis.url,
            "S3_URL": "s3://countersign/live",
            "S3_ENDPOINT": start(seaweedfs(tmp_path_factory.mktemp("s3"))),
            "OIDC_ISSUER": provider,
            "OIDC_CLIENT_ID": "countersign",
            "OIDC_CLIENT_SECRET": "known-to-the-provider",
            "METRICS_TOKEN": METRICS_TOKEN,
            "LOG_LEVEL": "info",
        }
        site = Installation(folder / "home", settings)
        done = site.command("restore", embedded.backup)
        assert "The ledger verifies" in done.stdout, done.stderr
        restored = summary_of(site)
        assert site.command("backup", folder / "backup.tar").returncode == 0

        port, plain_port, web_port = free_ports(3)
        settings["URL"] = f"https://localhost:{port}"
        serve = ("serve", "--port", web_port, "--processes", 2)
        web = start(site.running("countersign", *serve, log=log))
        root = start(
            caddy(folder, port=port, plain_port=plain_port, upstream_port=web_port, log=log)
        )
        wait_for(lambda: web.poll() or is_listening(web_port), within_s=300)
        assert web.poll() is None, log.read_text()

        def browser(address="127.0.0.1", **options):
            trust = ssl.create_default_context(cafile=root)
            transport = httpx2.HTTPTransport(verify=trust, local_address=address)
            options |= {"follow_redirects": True, "timeout": 60}
            return start(httpx2.Client(base_url=settings["URL"], transport=transport, **options))

        def probe(path, **options):
            url = f"http://127.0.0.1:{web_port}{path}"
            return httpx2.get(url, timeout=60, trust_env=False, **options)

        yield SimpleNamespace(
            **{"site": site, "folder": folder, "log": log, "web": web, "restored": restored},
            **{"postgres": postgres, "redis": redis, "provider": provider},
            **{"browser": browser, "probe": probe, "plain_port": plain_port},
        )


def submit(browser, page, headers=(), **fields):
    fields["csrfmiddlewaretoken"] = re.search(r'csrfmiddlewaretoken" value="(\w+)', page.text)[1]
    return browser.post(page.url, data=fields, headers={"Referer": str(page.url), **dict(headers)})


def give_password(browser, name, password=PASSWORD, **options):
    page = browser.get("/account/login/")
    return submit(browser, page, login=f"{name}@harbourlight.example", password=password, **options)


def code_now(embedded):
    return format_hotp_value(hotp_value(embedded.totp, int(time.time() // 30)))


def sign_in(stack, embedded, name):
    browser = stack.browser()
    assert submit(browser, give_password(browser, name), code=code_now(embedded)).url.path == "/"
    return browser


def sign_on(stack, browser, *, altered=None, **claims):
    browser.put(f"{stack.provider}/users/somebody", json=claims).raise_for_status()
    link = re.search(r'href="(/account/sso/[^"]*)', browser.get("/account/login/").text)[1]
    at_provider = browser.get(link)
    assert "code_challenge" in at_provider.url.params
    return browser.post(at_provider.url.copy_merge_params(altered or {}), data={"sub": "somebody"})


def metrics_of(stack):
    text = stack.probe("/metrics", headers={"Authorization": f"Bearer {METRICS_TOKEN}"}).text
    samples = [each for family in text_string_to_metric_families(text) for each in family.samples]
    return {(each.name, *sorted(each.labels.values())): each.value for each in samples}


# --- Backup and restore


def test_a_backup_taken_under_load_restores_whole_to_postgresql_and_s3(embedded, stack):
    restored = stack.restored
    assert restored["broken_at"] is None
    assert len(restored["documents"]) > 2
    assert all(restored["documents"])
    assert restored["no_value"] == 1
    on_disk = [path.name for path in stack.site.home.glob("files/**/*") if path.is_file()]
    assert on_disk == ["head.safetensors"]
    assert embedded.backup.stat().st_mode & 0o077 == 0


def test_requests_that_were_open_in_a_backup_are_held(stack):
    assert stack.restored["held"] == stack.restored["under_way"] > 0


def test_a_damaged_backup_leaves_nothing_and_a_sound_one_moves_back_to_sqlite(stack, tmp_path):
    sound = (stack.folder / "backup.tar").read_bytes()
    (tmp_path / "damaged.tar").write_bytes(sound.replace(b"weights", b"weighty"))
    site = Installation(tmp_path / "home")

    assert "damaged" in site.refusal("restore", tmp_path / "damaged.tar")
    assert not [path for path in site.home.glob("files/**/*") if path.is_file()]

    assert site.command("restore", "--moving", stack.folder / "backup.tar").returncode == 0
    before, after = stack.restored, summary_of(site)
    changed = {name for name, rows in before["tables"].items() if after["tables"][name] != rows}
    assert changed == {"ledger_entry", "ledger_head"}  # By the entry that records the restore.
    assert after | {"tables": {}} == before | {"tables": {}, "entries": before["entries"] + 1}
    assert (site.home / "keys/signing").read_text() == (
        stack.site.home / "keys/signing"
    ).read_text()


def test_restore_refuses_a_home_or_a_database_that_has_data(embedded, stack, tmp_path):
    assert "already has data" in embedded.site.refusal("restore", embedded.backup)
    elsewhere = Installation(tmp_path, {"DATABASE_URL": stack.postgres.url})
    assert "database already has data" in elsewhere.refusal("restore", embedded.backup)
    assert "does not hold this database’s keys" in elsewhere.refusal("worker")


# --- Files in S3


def test_a_recording_is_served_from_s3_in_ranges(embedded, stack):
    browser = sign_in(stack, embedded, "fiona")
    url = f"/requests/{embedded.request}/recordings/{embedded.recording}/"

    part = browser.get(url, headers={"Range": "bytes=9000000-9300000"})

    assert (part.status_code, part.content) == (206, RECORDING[9_000_000:9_300_001])
    assert browser.get(url, headers={"Range": "bytes=-7"}).content == RECORDING[-7:]
    assert browser.get(url, headers={"Range": f"bytes={len(RECORDING)}-"}).status_code == 416
    assert browser.get(url).content == RECORDING


def test_an_upload_reaches_s3_and_decoders_get_a_copy_that_is_then_removed(embedded, stack):
    program = stack.browser(headers={"Authorization": f"Bearer {embedded.token}"})
    url = f"/api/v1/requests/{embedded.request}/recordings"
    made = program.post(url, files={"file": ("call.wav", RECORDING[::-1])}).json()

    printed = stack.site.python(f"""
        import hashlib
        from governance.files import on_disk
        from verification.recordings.models import Recording
        with on_disk(Recording.objects.get(pk="{made["id"]}").key) as path:
            print(hashlib.sha256(path.read_bytes()).hexdigest())
        print(path.exists())
    """)

    assert printed.split() == [made["sha256"], "False"]


# --- Single sign-on and the limits on signing in


def test_single_sign_on_replaces_the_password_and_not_the_second_factor(embedded, stack):
    browser = stack.browser()
    asked = sign_on(stack, browser, email="Amara@harbourlight.example", email_verified=True)

    assert asked.url.path == "/account/factors/authenticate/"
    assert submit(browser, asked, code=code_now(embedded)).url.path == "/"


@pytest.mark.parametrize(
    "claims",
    [
        pytest.param({"email": "amara@harbourlight.example"}, id="not verified"),
        pytest.param({"email": "amara@harbourlight.example", "email_verified": "false"}, id="no"),
        pytest.param({"email": "eve@harbourlight.example", "email_verified": True}, id="uninvited"),
        pytest.param({"email": "sam@harbourlight.example", "email_verified": True}, id="no factor"),
        pytest.param({"email": "ingrid@harbourlight.example", "email_verified": True}, id="barred"),
        pytest.param({"name": "Amara Diallo"}, id="no address"),
    ],
)
def test_single_sign_on_lets_nobody_else_in(stack, claims):
    browser = stack.browser()
    page = sign_on(stack, browser, **claims)

    assert re.search("has not verified your address|once you have accepted", page.text)
    assert page.url.path == browser.get("/").url.path == "/account/login/"


def test_an_id_token_from_another_sign_in_is_refused(stack):
    amara = {"email": "amara@harbourlight.example", "email_verified": True}
    page = sign_on(stack, stack.browser(), altered={"nonce": "another"}, **amara)
    assert "Single sign-on did not work" in page.text


def test_a_callback_that_nobody_began_is_refused(stack):
    page = stack.browser().get("/account/sso/callback/?code=a-stray-code&state=none")
    assert "Single sign-on did not work" in page.text


def test_failed_sign_ins_are_counted_for_each_client_behind_the_proxy(stack):
    careless, colleague = stack.browser("127.0.0.2"), stack.browser("127.0.0.3")
    pages = [
        give_password(careless, f"nobody{n}", "wrong", headers={"X-Forwarded-For": f"192.0.2.{n}"})
        for n in range(11)
    ]

    assert ["Too many" in page.text for page in pages] == [False] * 10 + [True]
    assert give_password(colleague, "fiona").url.path == "/account/factors/authenticate/"


def test_five_wrong_codes_stop_the_right_one_too(embedded, stack):
    browser = stack.browser("127.0.0.4")
    page = give_password(browser, "catherine")
    for _ in range(5):
        page = submit(browser, page, code="wrong")

    assert "Too many" in submit(browser, page, code=code_now(embedded)).text


def test_no_other_host_can_set_our_cookies_and_no_script_can_read_them(stack):
    browser = stack.browser()
    browser.get("/account/sso/callback/?state=none", follow_redirects=False)  # Leaves a message.
    cookies = list(browser.cookies.jar)
    give_password(browser, "fiona")
    cookies += browser.cookies.jar

    assert {each.name for each in cookies} == {"__Host-csrf", "__Host-messages", "__Host-session"}
    assert all(each.secure and each.has_nonstandard_attr("HttpOnly") for each in cookies)


def test_plain_http_leads_people_to_https_and_tells_programs_no(stack):
    def plain(path):
        return httpx2.get(f"http://127.0.0.1:{stack.plain_port}{path}", trust_env=False)

    assert plain("/people/?a=b").headers["Location"] == f"{stack.site.settings['URL']}/people/?a=b"
    assert plain("/api/v1/requests").status_code == 403
    assert stack.browser().request("TRACE", "/account/login/").status_code == 405


# --- Watching it


def test_metrics_need_their_token_and_count_every_web_process(stack):
    before = metrics_of(stack).get(("countersign_http_seconds_count", "2xx", "readiness"), 0)
    for _ in range(10):
        assert stack.probe("/readyz", headers={"Host": "web:8000"}).text == "ready"
    now = metrics_of(stack)

    assert now["countersign_http_seconds_count", "2xx", "readiness"] == before + 10
    assert [now["countersign_up", part] for part in ("database", "broker", "storage")] == [1, 1, 1]
    assert now["countersign_jobs_unfinished", "scoring"] >= 1
    assert now["countersign_last_backup_timestamp_seconds",] > 0
    assert stack.probe("/metrics").status_code == 401
    assert stack.browser().get("/metrics").status_code == 404


def test_a_web_process_with_everything_switched_on_stays_under_200_mb(stack):
    web = psutil.Process(stack.web.pid).children(recursive=True)
    assert len(web) == 3
    assert max(each.memory_info().rss for each in web) < 200e6


# --- Outages


def test_people_work_on_while_redis_hangs_and_mail_goes_out_once_it_is_back(embedded, stack):
    program = stack.browser(headers={"Authorization": f"Bearer {embedded.token}"})
    url = f"/api/v1/requests/{embedded.request}/recordings"
    stack.redis.process.send_signal(signal.SIGSTOP)

    sign_in(stack, embedded, "anton")
    answers = [program.post(url, files={"file": ("a.wav", bytes([n]))}) for n in range(3)]

    assert [answer.status_code for answer in answers] == [201] * 3
    assert metrics_of(stack)["countersign_up", "broker"] == 0

    stack.redis.stop()
    with stack.site.running("countersign", "worker", "--queue", "default", log=stack.log):
        wait_for(lambda: "Cannot connect to redis" in stack.log.read_text(), within_s=300)
        stack.redis.start()
        wait_for(lambda: list(stack.site.home.glob("mail/*")), within_s=120)


def test_a_database_outage_shows_in_the_probes_and_its_logs_keep_no_secret(stack):
    stack.postgres.stop()
    try:
        assert stack.probe("/readyz").status_code == 503
        assert metrics_of(stack)["countersign_up", "database"] == 0
        assert stack.browser().get("/join/a-secret-invitation/").status_code == 500
    finally:
        stack.postgres.start()

    assert stack.browser().get("/account/login/").status_code == 200
    lines = [json.loads(line) for line in stack.log.read_text().splitlines()]
    assert any("/join/[hidden]/" in line.get("message", "") for line in lines)
    assert any(line.get("http", {}).get("client") == "127.0.0.2" for line in lines)
    assert not re.search("a-secret-invitation|a-stray-code|known-to", stack.log.read_text())
