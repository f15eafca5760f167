"""Reads an authority's reply and checks that it is sound in itself, whoever signed it.

`rfc3161_client` checks a signature only together with a chain to a root, so it cannot tell a damaged
stamp from one by an unknown authority. The signature is therefore checked here too (RFC 5652, 5.4).
"""

import hashlib
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from asn1crypto import cms, core, tsp
from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa

from ledger.errors import LedgerError

HASHES = {"sha256": hashes.SHA256(), "sha384": hashes.SHA384(), "sha512": hashes.SHA512()}
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
LONGEST_NAME = 100


class StampError(LedgerError):
    """A timestamp could not be had, or is not sound."""


class UnsoundError(Exception):
    """What is wrong with a reply, as words that follow "the reply" or "the stamp"."""


class Reply(core.Sequence):  # type: ignore[misc]
    """A TimeStampResp. asn1crypto's own insists on a token, which a refusal lacks."""

    _fields = [("status", tsp.PKIStatusInfo), ("token", cms.ContentInfo, {"optional": True})]  # noqa: RUF012


@dataclass(frozen=True)
class Token:
    """A reply that is over the expected message, and signed by the certificate that it names."""

    time: int
    signer: str
    nonce: int | None
    der: bytes


def read(data: bytes, message: bytes) -> Token:
    """Checks any bytes as a stamp over `message`. Raises `UnsoundError` and nothing else."""
    try:
        return _read(Reply.load(data, strict=True), message)
    except UnsoundError:
        raise
    except InvalidSignature:
        raise UnsoundError("does not match its signature") from None
    except Exception as error:  # The parsers are lazy, and raise many types on damaged input.
        raise UnsoundError("is not a well-formed RFC 3161 timestamp") from error


def _read(reply: Reply, message: bytes) -> Token:
    _check_granted(reply["status"])
    signed = reply["token"]["content"]
    content = bytes(signed["encap_content_info"]["content"])
    (signature,) = signed["signer_infos"]
    signer = _signer(signed["certificates"], signature["sid"].chosen)
    _check_attributes(signature, content)
    _check_signature(signature, signer)
    info = tsp.TSTInfo.load(content, strict=True)
    _check_imprint(info["message_imprint"], message)
    return Token(_latest_time(info), _name(signer), info["nonce"].native, _sorted(reply))


def _check_granted(status: tsp.PKIStatusInfo) -> None:
    if status["status"].native != "granted":
        reasons = sorted(map(str, status["fail_info"].native or [status["status"].native]))
        raise UnsoundError(f"is a refusal ({', '.join(reasons)[:LONGEST_NAME].replace('_', ' ')})")


def _signer(certificates: cms.CertificateSet, named: cms.IssuerAndSerialNumber) -> x509.Certificate:
    """There must be one candidate, or a twin could lend its usage or name to the one that has a chain."""
    serial = named["serial_number"].native
    candidates = {each.dump() for each in certificates or () if each.chosen.serial_number == serial}
    if len(candidates) != 1:
        raise UnsoundError("does not hold exactly one certificate for its signer")
    return x509.load_der_x509_certificate(candidates.pop())


def _check_attributes(signature: cms.SignerInfo, content: bytes) -> None:
    """The signature covers these attributes, and they cover the content."""
    values = {each["type"].native: each["values"] for each in signature["signed_attrs"]}
    digest = hashlib.new(_hash(signature["digest_algorithm"]).name, content).digest()
    if values["content_type"].native != ["tst_info"] or values["message_digest"].native != [digest]:
        raise InvalidSignature


def _check_signature(signature: cms.SignerInfo, signer: x509.Certificate) -> None:
    key, algorithm = signer.public_key(), _hash(signature["digest_algorithm"])
    value, attributes = signature["signature"].native, signature["signed_attrs"].untag().dump()
    scheme = signature["signature_algorithm"].signature_algo
    if scheme == "rsassa_pkcs1v15" and isinstance(key, rsa.RSAPublicKey):
        key.verify(value, attributes, padding.PKCS1v15(), algorithm)
    elif scheme == "ecdsa" and isinstance(key, ec.EllipticCurvePublicKey):
        key.verify(value, attributes, ec.ECDSA(algorithm))
    else:
        raise UnsoundError("is signed with neither RSA PKCS #1 v1.5 nor ECDSA")


def _check_imprint(imprint: tsp.MessageImprint, message: bytes) -> None:
    if imprint["hashed_message"].native != hashlib.new(_hash(imprint["hash_algorithm"]).name, message).digest():
        raise UnsoundError("is over a different message")


def _hash(identifier: core.Sequence) -> hashes.HashAlgorithm:
    if algorithm := HASHES.get(identifier["algorithm"].native):
        return algorithm
    raise UnsoundError("uses a hash other than SHA-256, SHA-384 or SHA-512")


def _latest_time(info: tsp.TSTInfo) -> int:
    """The stated time plus the stated accuracy, rounded up to whole epoch seconds."""
    stated = info["accuracy"].native or {}
    seconds, millis, micros = (abs(stated.get(unit) or 0) for unit in ("seconds", "millis", "micros"))
    latest: datetime = info["gen_time"].native + timedelta(seconds=seconds, milliseconds=millis, microseconds=micros)
    return -((EPOCH - latest) // timedelta(seconds=1))


def _name(signer: x509.Certificate) -> str:
    common = signer.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)
    name = str(common[0].value) if common else signer.subject.rfc4514_string()
    return "".join(letter if letter.isprintable() else "?" for letter in name[:LONGEST_NAME]) or "unnamed"


def _sorted(reply: Reply) -> bytes:
    """The reply with its certificates in DER's order, which DigiCert ignores. Signed bytes are untouched."""
    signed = reply["token"]["content"]
    encoded = sorted({each.dump() for each in signed["certificates"]})
    signed["certificates"] = [cms.CertificateChoices.load(each) for each in encoded]
    return bytes(reply.dump())
