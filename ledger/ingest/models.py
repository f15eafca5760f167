"""What the user says of a model version: its parameters, its code revision, and whether it is the primary one."""

import json
from collections.abc import Mapping
from typing import Any

from ledger.errors import LedgerError
from ledger.ingest.receipts import Receipt
from ledger.records import Model
from ledger.settlement.versions import versions
from ledger.store import schema
from ledger.store.writer import Payload, Writer
from ledger.text import clean

_PARAMETERS_LIMIT = 100_000


def record(
    writer: Writer, model: Model, parameters: Mapping[str, Any] | None, revision: str | None, primary: bool
) -> Receipt:
    """What is not given stays as it was."""
    known = versions(writer.session).get(model)
    before = {"parameters": _encoded(known.parameters if known else {}), "revision": known.revision if known else ""}
    row = {
        "parameters": before["parameters"] if parameters is None else _encoded(parameters),
        "revision": before["revision"] if revision is None else clean(revision, "the revision"),
    }
    primary = primary and not (known and known.primary)
    if row == before and not primary and known:
        return Receipt(None, f"{model} is already recorded so")
    payload = Payload.of(schema.models, [row] if row != before else [])
    entry = writer.append("model", {"model": str(model), "primary": primary}, payload)
    return Receipt(entry, f"{model} is {'the primary version from now on' if primary else 'recorded'}")


def _encoded(parameters: Mapping[str, Any]) -> str:
    try:
        text = json.dumps(dict(parameters), sort_keys=True, separators=(",", ":"), allow_nan=False, default=_plain)
        json.dumps(json.loads(text), ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise LedgerError("The parameters have text that is not UTF-8. Give them again in that encoding.") from None
    except (TypeError, ValueError) as error:
        raise LedgerError(f"The parameters must be JSON values: {error}.") from None
    if len(text) > _PARAMETERS_LIMIT:
        raise LedgerError(f"The parameters are over {_PARAMETERS_LIMIT:,} characters. Record a hash of them instead.")
    return text


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"{type(value).__name__} is not one")
    return value.tolist()
