"""Digests of a model's inputs. docs/rules.md defines them; none depends on a library's version."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ledger.errors import LedgerError

if TYPE_CHECKING:
    import pandas as pd

Input: TypeAlias = "str | os.PathLike[str] | bytes | pd.DataFrame"
Inputs: TypeAlias = "Input | Sequence[Input]"

_EXACT_IN_A_FLOAT = 2**53


def given(inputs: "Inputs | None", inputs_hash: str | None) -> str | None:
    """The snapshot that the user gave in either way."""
    if inputs is not None and inputs_hash is not None:
        raise LedgerError("Give --inputs or --inputs-hash, not both.")
    if inputs_hash is not None and not re.fullmatch(r"[0-9a-fA-F]{64}", inputs_hash):
        raise LedgerError("--inputs-hash takes a SHA-256 of 64 hex digits, as sha256sum prints it.")
    return inputs_hash.lower() if inputs_hash is not None else None if inputs is None else snapshot(inputs)


def snapshot(inputs: Inputs) -> str:
    """The SHA-256 of a file or bytes, or the digest of a DataFrame, a folder or several inputs."""
    if isinstance(inputs, bytes):
        return _sha256(inputs)
    if isinstance(inputs, str | os.PathLike):
        return _of_path(Path(inputs))
    if isinstance(inputs, list | tuple) and inputs:
        digests = sorted(map(snapshot, inputs))
        return digests[0] if len(digests) == 1 else _sha256("".join(f"{digest}\n" for digest in digests).encode())
    import pandas as pd

    if not isinstance(inputs, pd.DataFrame):
        raise LedgerError("Inputs are a path, bytes, a pandas DataFrame, or a list of at least one of those.")
    return _sha256("".join(_column_lines(inputs)).encode())


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _of_path(path: Path) -> str:
    try:
        if not path.is_dir():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        names = sorted(file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file())
    except OSError as error:
        raise LedgerError(f"Cannot read the input {path}: {error.strerror}. Check the path.") from None
    if not names:
        raise LedgerError(f"The input folder {path} has no files. Check the path.")
    return _sha256(os.fsencode("".join(f"{_of_path(path / name)}  {name}\n" for name in names)))


def _column_lines(frame: "pd.DataFrame") -> Iterator[str]:
    levels = [frame.index.get_level_values(n) for n in range(frame.index.nlevels)]
    meaningful = [level.to_series() for level in levels if level.name is not None or level.dtype.kind not in "iu"]
    for name, column in [*((level.name or "", level) for level in meaningful), *frame.items()]:
        kind, data = _column_bytes(column)
        yield f"{_sha256(data)} {kind} {json.dumps(str(name))}\n"


def _column_bytes(column: "pd.Series[Any]") -> tuple[str, bytes]:
    import pandas as pd

    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    column = column.infer_objects()
    kind, missing = column.dtype.kind, column.isna().to_numpy()
    if kind == "M":
        moments = pd.to_datetime(column, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
        return "time", moments.astype("<i8").tobytes()
    if kind in "bf" or (kind in "iu" and not (column.abs() > _EXACT_IN_A_FLOAT).any()):
        numbers = column.to_numpy("<f8", na_value=np.nan)
        return "number", np.where(missing, np.nan, numbers + 0.0).astype("<f8").tobytes()
    values = [None if absent else str(value) for value, absent in zip(column.tolist(), missing, strict=True)]
    return "text", json.dumps(values, separators=(",", ":")).encode()
