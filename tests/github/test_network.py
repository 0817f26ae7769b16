"""Proxies and certificates, as a company's runner sets them."""

import ssl
import subprocess

import pytest

from support.fake_github import FakeGitHub
from support.fake_github.review import Review
from support.tools import need


def overridden(review, **env):
    review.github.comment(7, f"GATE OVERRIDE: {review.head} the tax service is down")
    return review.judge(env).report["overridden"]


@pytest.mark.parametrize("entry", ["[::1]", "fd00::/8"])
def test_no_proxy_may_hold_ipv6(review, github, entry):
    assert overridden(review, http_proxy=github.storage_url, no_proxy=f"{entry},127.0.0.1")


def test_any_other_host_is_reached_through_the_proxy(review, github):
    with FakeGitHub() as proxy:
        proxy.fail(status=403)
        assert not overridden(review, http_proxy=proxy.api_url, no_proxy="[::1]")
    assert (len(proxy.requests), github.requests) == (1, [])


def test_a_certificate_file_that_only_the_host_has_is_passed_over(review, tmp_path):
    assert overridden(review, SSL_CERT_FILE=str(tmp_path / "absent.pem"))


def test_a_server_is_trusted_only_when_its_authority_is_in_the_systems_store(project, tmp_path):
    store, key, certificate = tmp_path / "store", tmp_path / "key.pem", tmp_path / "store/server.pem"
    store.mkdir()
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=server -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([need("openssl"), *request.split(), "-keyout", key, "-out", certificate], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    # OpenSSL reads these two in place of the system's file and folder. httpx alone would read only the first.
    system = {"SSL_CERT_FILE": str(tmp_path / "absent.pem"), "SSL_CERT_DIR": str(store)}
    with FakeGitHub(project, enterprise=True, tls=tls) as github:
        review = Review(project, github)
        assert "CERTIFICATE_VERIFY_FAILED" in review.judge(system).finding("override-unread")["message"]
        subprocess.run(["openssl", "rehash", store], check=True)
        assert overridden(review, **system)
