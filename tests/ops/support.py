"""Installations in processes of their own, and the servers that stand around one."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import textwrap
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from tests.servers import find_program, is_listening, wait_for

DOCKER = Path(__file__).parents[2] / "docker"
# With keys given and the metadata service off, boto3 asks nobody but the endpoint.
S3_KEYS = {
    "AWS_ACCESS_KEY_ID": "countersign",
    "AWS_SECRET_ACCESS_KEY": "a-key-for-tests",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


def self_signed(folder):
    """A key and a certificate for 127.0.0.1."""
    require("openssl")
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=loopback".split()
    make += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(make, check=True, capture_output=True)
    return key, certificate


def require(*programs):
    if missing := [name for name in programs if not find_program(name)]:
        pytest.skip(f"Not installed: {', '.join(missing)}")


def free_ports(count):
    """All different, which ports asked for one by one need not be."""
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


@dataclass
class Installation:
    home: Path
    settings: dict = field(default_factory=dict)

    @property
    def env(self):
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("COUNTERSIGN_", "AWS_"))}
        own = {f"COUNTERSIGN_{k}": str(v) for k, v in {"HOME": self.home, **self.settings}.items()}
        return kept | own | S3_KEYS | {"DJANGO_SETTINGS_MODULE": "countersign.settings"}

    def command(self, *arguments):
        line = [sys.executable, "-m", "countersign", *map(str, arguments)]
        return subprocess.run(line, env=self.env, capture_output=True, text=True, check=False)

    def refusal(self, *arguments):
        """The one line that the command fails with."""
        done = self.command(*arguments)
        assert done.returncode
        [line] = done.stderr.splitlines()
        return line

    def python(self, code):
        script = "import django; django.setup()\n" + textwrap.dedent(code)
        return subprocess.check_output([sys.executable, "-c", script], env=self.env, text=True)

    def running(self, *arguments, log):
        return process([sys.executable, "-m", *map(str, arguments)], log=log, env=self.env)


@contextmanager
def process(command, *, log, stop=signal.SIGTERM, **options):
    with (
        log.open("a") as errors,
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors, **options) as started,
    ):
        try:
            yield started
        finally:
            started.send_signal(stop)


@contextmanager
def seaweedfs(folder):
    """An S3 server that checks signatures, with an empty bucket named countersign."""
    import boto3
    from botocore.exceptions import BotoCoreError, ClientError

    key, secret = S3_KEYS["AWS_ACCESS_KEY_ID"], S3_KEYS["AWS_SECRET_ACCESS_KEY"]
    user = {"name": "ops", "credentials": [{"accessKey": key, "secretKey": secret}]}
    (folder / "s3.json").write_text(json.dumps({"identities": [user | {"actions": ["Admin"]}]}))
    parts = ("master", "volume", "filer", "s3")
    names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    command = [
        *("weed", "server", "-s3", "-dir=.", "-s3.config=s3.json", "-s3.port.iceberg=0"),
        *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none"),
        *("-master.volumeSizeLimitMB=200", "-volume.max=50", "-volume.minFreeSpace=0"),
        *("-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    client = boto3.client(
        "s3",
        "us-east-1",
        endpoint_url=endpoint,
        aws_access_key_id=key,
        aws_secret_access_key=secret,
    )

    def has_bucket():
        with suppress(BotoCoreError, ClientError):
            return is_listening(ports["s3.port"]) and client.create_bucket(Bucket="countersign")

    with process(command, log=folder / "log", stop=signal.SIGKILL, cwd=folder):
        wait_for(has_bucket)
        yield endpoint


@contextmanager
def caddy(folder, *, port, plain_port, upstream_port, log):
    """The Compose file's proxy, moved to loopback. Yields the root of its own certificates."""
    env = os.environ | {"COUNTERSIGN_URL": f"https://localhost:{port}"}
    env |= {"XDG_DATA_HOME": str(folder), "XDG_CONFIG_HOME": str(folder)}
    adapt = [shutil.which("caddy"), "adapt", "--config", DOCKER / "Caddyfile"]
    adapted = subprocess.check_output(adapt, env=env, text=True, stderr=subprocess.DEVNULL)
    config = json.loads(adapted.replace("web:8000", f"127.0.0.1:{upstream_port}"))
    for server in config["apps"]["http"]["servers"].values():
        server["listen"] = [f"127.0.0.1:{plain_port if server['listen'] == [':80'] else port}"]
    config["apps"]["http"]["http_port"] = plain_port
    (folder / "caddy.json").write_text(json.dumps(config))
    with process(["caddy", "run", "--config", folder / "caddy.json"], log=log, env=env):
        wait_for(lambda: list(folder.glob("caddy/certificates/*/localhost/*.json")))
        yield folder / "caddy/pki/authorities/local/root.crt"
