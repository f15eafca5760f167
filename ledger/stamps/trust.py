"""What a stamp attests to a reader who trusts certain roots."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Self

from cryptography import x509
from rfc3161_client import VerifierBuilder, decode_timestamp_response

from ledger.errors import LedgerError
from ledger.stamps import tokens


@dataclass(frozen=True)
class Attestation:
    """`authority` says that the message existed by `time`, in epoch seconds.

    Unless `trusted`, anyone could have made the stamp, under any name and with any time.
    """

    time: int
    authority: str
    trusted: bool


@dataclass(frozen=True)
class Roots:
    """The root certificates that a reader trusts."""

    certificates: tuple[x509.Certificate, ...]

    @classmethod
    def load(cls, paths: Sequence[str | PathLike[str]] = ()) -> Self:
        """The packaged roots, and those in the given PEM or DER files."""
        packaged = x509.load_pem_x509_certificates(files("ledger.stamps").joinpath("roots.pem").read_bytes())
        given = [root for path in paths for root in _certificates(Path(path))]
        return cls(tuple(dict.fromkeys(packaged + given)))


def attest(token: bytes, message: bytes, roots: Roots) -> Attestation:
    """Checks a stamp offline. Raises `StampError` if it is damaged or is not over `message`.

    It is trusted if its signer is certified for timestamping and chained to `roots` at the stamp's own time.
    """
    try:
        sound = tokens.read(token, message)
    except tokens.UnsoundError as fault:
        raise tokens.StampError(f"The stamp {fault}, so it proves nothing. Look for an intact copy.") from fault
    return Attestation(sound.time, sound.signer, _chains(sound, message, roots))


def _chains(token: tokens.Token, message: bytes, roots: Roots) -> bool:
    try:
        verifier = VerifierBuilder(roots=list(roots.certificates)).build()
        return verifier.verify_message(decode_timestamp_response(token.der), message)
    except Exception:  # A damaged certificate in the chain raises more than VerificationError.
        return False


def _certificates(path: Path) -> list[x509.Certificate]:
    try:
        data = path.read_bytes()
        if b"-----BEGIN" in data:
            return x509.load_pem_x509_certificates(data)
        return [x509.load_der_x509_certificate(data)]
    except OSError as error:
        raise LedgerError(f"Cannot read the root certificate {path}: {error.strerror}. Check the path.") from error
    except (ValueError, x509.InvalidVersion) as error:
        raise LedgerError(f"{path} is not a certificate. Give the authority's root as a PEM or DER file.") from error
