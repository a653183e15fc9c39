from tests.ops.support import Installation, process, require, self_signed
from tests.servers import free_port, is_listening, wait_for

CONNECT = """
    from countersign.celery import app
    for query in ("", "?ssl_ca_certs={certificate}"):
        try:
            app.connection_for_write(app.conf.broker_url + query).connect()
        except Exception as error:
            print(error)
        else:
            print("connected")
"""


def test_the_broker_s_certificate_must_be_one_that_is_trusted(tmp_path):
    require("redis-server")
    port, (key, certificate) = free_port(), self_signed(tmp_path)
    redis = (
        f"redis-server --bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no".split()
    )
    redis += ["--tls-key-file", key, "--tls-cert-file", certificate, "--save", ""]
    site = Installation(tmp_path / "home", {"REDIS_URL": f"rediss://127.0.0.1:{port}/0"})

    with process(redis, log=tmp_path / "log"):
        wait_for(lambda: is_listening(port))
        unknown, trusted = site.python(CONNECT.format(certificate=certificate)).splitlines()

    assert "certificate verify failed" in unknown
    assert trusted == "connected"
