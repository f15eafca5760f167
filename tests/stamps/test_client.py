import hashlib
import subprocess
import time
import traceback

import pytest
from asn1crypto import tsp

from ledger.stamps import Roots, StampError, attest, request
from tests.authority import Authority

MESSAGE = b"a checkpoint\n"


def test_an_honest_stamp_is_trusted_and_tells_the_time(authority):
    before = int(time.time())
    found = attest(request(authority.url, MESSAGE), MESSAGE, Roots.load([authority.root]))
    assert (found.authority, found.trusted) == ("Test Stamps", True)
    assert before <= found.time <= time.time()


def test_openssl_verifies_what_is_returned(authority, tmp_path):
    (tmp_path / "message").write_bytes(MESSAGE)
    (tmp_path / "stamp.tsr").write_bytes(request(authority.url, MESSAGE))
    command = ["openssl", "ts", "-verify", "-data", "message", "-in", "stamp.tsr", "-CAfile", authority.root]
    assert b"Verification: OK" in subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout


def test_only_a_hash_and_a_fresh_nonce_are_sent(authority):
    request(authority.url, MESSAGE)
    request(authority.url, MESSAGE)
    first, second = (tsp.TimeStampReq.load(body, strict=True).native for body in authority.requests)
    assert {name for name, value in first.items() if value} == {"version", "message_imprint", "nonce", "cert_req"}
    assert first["message_imprint"]["hashed_message"] == hashlib.sha256(MESSAGE).digest()
    assert first["nonce"] != second["nonce"]


@pytest.mark.parametrize(
    ("mode", "cause"),
    [
        ("error", "HTTP 500"),
        ("redirect", "HTTP 307, a redirect"),
        ("garbage", "not a well-formed"),
        ("huge", "more than 64 KB"),
        ("hangup", "could not be reached"),
        ("refusal", r"refusal \(bad alg\)"),
        ("wrong", "different message"),
        ("damaged", "does not match its signature"),
        ("replay", "different request"),
    ],
)
def test_a_failure_names_its_cause_and_no_secret(authority, mode, cause):
    authority.mode = mode
    url = authority.url.replace("//", "//me:hunter2@") + "hunter2?key=hunter2"
    with pytest.raises(StampError, match=rf"at 127\.0\.0\.1:\d+ .*{cause}") as caught:
        request(url, MESSAGE)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))
    assert len(authority.requests) == 1


def test_an_earlier_stamp_of_the_same_message_is_refused(authority):
    request(authority.url, MESSAGE)
    authority.mode = "replay"
    with pytest.raises(StampError, match="different request"):
        request(authority.url, MESSAGE)


@pytest.mark.parametrize("mode", ["slow", "drip"])
def test_the_timeout_bounds_the_whole_exchange(authority, mode):
    authority.mode = mode
    start = time.monotonic()
    with pytest.raises(StampError, match=r"within 0\.2 s"):
        request(authority.url, MESSAGE, timeout=0.2)
    assert time.monotonic() - start < 3


@pytest.mark.usefixtures("authority")
def test_an_authority_that_is_down(tmp_path):
    with Authority(tmp_path / "stopped") as stopped:
        pass
    with pytest.raises(StampError, match="could not be reached"):
        request(stopped.url, MESSAGE)


@pytest.mark.parametrize(
    "form", ["", "{}", "ftp://{}", "http://", "http://[{}", "http://{}hunter2", "http://{}/hunter2@x"]
)
def test_a_bad_url_is_refused_unquoted(authority, form):
    url = form.format(authority.url.split("/")[2])
    with pytest.raises(StampError, match="URL is not valid") as caught:
        request(url, MESSAGE)
    assert "hunter2" not in str(caught.value)
    assert authority.requests == []
