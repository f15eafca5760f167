import hashlib
import ssl
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from asn1crypto import cms, tsp
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.errors import LedgerError
from ledger.stamps import Attestation, Roots, StampError, attest, request
from tests.authority import Authority

MESSAGE = b"a checkpoint\n"
DIGEST = hashlib.sha256(MESSAGE).digest()
NOON = datetime(2024, 6, 1, 12, tzinfo=UTC)
SECONDS = int(NOON.timestamp())
SAVED = Path(__file__).parents[3] / "shared" / "data" / "timestamps"


@pytest.fixture
def roots(authority):
    return Roots.load([authority.root])


@pytest.mark.skipif(not SAVED.is_dir(), reason="needs saved replies from the real authorities")
@pytest.mark.parametrize(
    ("name", "signer", "time"),
    [
        ("digicert", "DigiCert Timestamp 2024", "2025-03-24T11:17:47Z"),
        ("identrust", "TrustID Timestamp Authority", "2025-03-11T10:43:58Z"),
    ],
)
def test_real_replies_are_trusted_with_the_packaged_roots(name, signer, time):
    found = attest((SAVED / f"{name}.tsr").read_bytes(), (SAVED / "message.txt").read_bytes(), Roots.load())
    assert found == Attestation(int(datetime.fromisoformat(time).timestamp()), signer, True)


def test_an_rsa_signer(authority, roots):
    authority.certify(key=rsa.generate_private_key(65537, 2048))
    assert attest(authority.stamp(DIGEST, NOON), MESSAGE, roots) == Attestation(SECONDS, "Test Stamps", True)


def test_another_root_of_the_same_name_gives_no_trust(authority, tmp_path):
    others = Roots.load([Authority(tmp_path / "other").root])
    assert attest(authority.stamp(DIGEST, NOON), MESSAGE, others) == Attestation(SECONDS, "Test Stamps", False)


def test_an_embedded_root_gives_no_trust(authority):
    token = request(authority.url, MESSAGE)
    assert ssl.PEM_cert_to_DER_cert(authority.root.read_text()) in token
    assert not attest(token, MESSAGE, Roots.load()).trusted


@pytest.mark.parametrize(
    "terms",
    [{"usage": None}, {"usage": x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.SERVER_AUTH])}, {"critical": False}],
)
def test_a_signer_needs_the_critical_timestamping_usage(authority, roots, terms):
    authority.certify(**terms)
    assert not attest(authority.stamp(DIGEST, NOON), MESSAGE, roots).trusted


def test_a_twin_certificate_cannot_lend_its_usage(authority, roots, tmp_path):
    key = ec.generate_private_key(ec.SECP256R1())
    authority.certify(usage=None, key=key, serial=7)
    twin = Authority(tmp_path / "other").certify(key=key, serial=7)
    reply = tsp.TimeStampResp.load(authority.stamp(DIGEST, NOON))
    reply["time_stamp_token"]["content"]["certificates"].append(
        cms.CertificateChoices.load(twin.public_bytes(Encoding.DER))
    )
    with pytest.raises(StampError, match="exactly one certificate"):
        attest(reply.dump(force=True), MESSAGE, roots)


@pytest.mark.parametrize(
    ("year", "trusted"), [(1969, False), (2019, False), (2024, True), (2025, False), (9999, False)]
)
def test_an_expired_certificate_is_judged_at_the_stamps_time(authority, roots, year, trusted):
    authority.certify(expires=NOON + timedelta(days=1))
    assert attest(authority.stamp(DIGEST, NOON.replace(year=year)), MESSAGE, roots).trusted == trusted


@pytest.mark.parametrize(
    ("micros", "accuracy", "added"),
    [
        (0, {"seconds": 60}, 60),
        (0, {"micros": 1}, 1),
        (0, {"seconds": 1, "millis": 500}, 2),
        (1, None, 1),
        (500_000, {"millis": 500}, 1),
        (500_000, {"millis": 500, "micros": 1}, 2),
    ],
)
def test_accuracy_is_added_and_the_time_rounded_up(authority, roots, micros, accuracy, added):
    token = authority.stamp(DIGEST, NOON.replace(microsecond=micros), accuracy=accuracy)
    assert attest(token, MESSAGE, roots) == Attestation(SECONDS + added, "Test Stamps", True)


def test_accuracy_as_openssl_states_it(authority, roots):
    authority.accuracy = "secs:3600, millisecs:500"
    before = int(datetime.now(UTC).timestamp())
    found = attest(request(authority.url, MESSAGE), MESSAGE, roots)
    assert found.trusted
    assert before <= found.time - 3601 <= datetime.now(UTC).timestamp()


def test_a_name_is_safe_to_print(authority, roots):
    authority.certify(name="Évil\x1b[2J\n\u202e")
    assert attest(authority.stamp(DIGEST, NOON), MESSAGE, roots).authority == "Évil?[2J??"


def test_another_message_is_refused(authority, roots):
    with pytest.raises(StampError, match="different message"):
        attest(authority.stamp(DIGEST, NOON), b"another", roots)


def test_an_edited_time_is_refused_even_without_the_root(authority):
    token = authority.stamp(DIGEST, NOON).replace(b"20240601120000Z", b"20240601110000Z")
    with pytest.raises(StampError, match="does not match its signature"):
        attest(token, MESSAGE, Roots.load())


def test_flipped_bytes_never_crash_nor_change_what_is_trusted(authority, roots):
    token = request(authority.url, MESSAGE)
    honest = attest(token, MESSAGE, roots)

    @settings(max_examples=400)
    @given(st.dictionaries(st.sampled_from(range(len(token))), st.integers(1, 255), min_size=1, max_size=3))
    def check(flips):
        with suppress(StampError):
            found = attest(bytes(byte ^ flips.get(at, 0) for at, byte in enumerate(token)), MESSAGE, roots)
            assert found.time == honest.time
            assert found == honest or not found.trusted

    check()


def test_a_stamp_cut_short_or_extended_is_refused(authority, roots):
    token = authority.stamp(DIGEST, NOON)
    for damaged in [token + b"\0", *(token[:length] for length in range(len(token)))]:
        with pytest.raises(StampError):
            attest(damaged, MESSAGE, roots)


@given(st.binary())
def test_arbitrary_bytes_are_refused(data):
    with pytest.raises(StampError):
        attest(data, MESSAGE, Roots.load())


def test_roots_come_from_bundles_and_der_files_once_each(authority, roots, tmp_path):
    bundle, der = tmp_path / "bundle.pem", tmp_path / "root.der"
    bundle.write_text(Authority(tmp_path / "other").root.read_text() + authority.root.read_text())
    der.write_bytes(ssl.PEM_cert_to_DER_cert(authority.root.read_text()))
    assert Roots.load([str(der)]) == roots
    assert len(Roots.load([bundle, der]).certificates) == len(Roots.load().certificates) + 2


@pytest.mark.parametrize("content", [None, b"", b"words", b"-----BEGIN CERTIFICATE-----\nAAAA\n"])
def test_a_bad_root_file_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / "mine.pem").write_bytes(content)
    with pytest.raises(LedgerError, match=r"mine\.pem"):
        Roots.load([tmp_path / "mine.pem"])


def test_checking_stamps_does_not_import_httpx():
    subprocess.run([sys.executable, "-c", "import sys, ledger.stamps; assert 'httpx' not in sys.modules"], check=True)
