"""RFC 3161 timestamps: ask an authority for one, and check offline what one attests."""

from ledger.stamps.client import SUGGESTED, request
from ledger.stamps.tokens import StampError
from ledger.stamps.trust import Attestation, Roots, attest

__all__ = ["SUGGESTED", "Attestation", "Roots", "StampError", "attest", "request"]
