"""What a cheat with the format's documentation can do to an export: edit it, and hash it all again."""

import hashlib
import json

from ledger.store.chain import canonical


def rehash(folder, edit=lambda header: None):
    lines, previous = [], "0" * 64
    for line in (folder / "chain.jsonl").read_text().splitlines():
        header = json.loads(line) | {"previous": previous}
        edit(header)
        for number, part in enumerate(header["parts"], 1):
            if (path := folder / f"parts/{header['number']:06}-{number}.tsv").exists():
                part["sha256"] = hashlib.sha256(path.read_bytes()).hexdigest()
        lines.append(canonical(header) + "\n")
        previous = hashlib.sha256(canonical(header).encode()).hexdigest()
    (folder / "chain.jsonl").write_bytes("".join(lines).encode())
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"head": previous, "entries": len(lines)}))


def replace_in(path, old, new):
    text = path.read_bytes()
    assert old.encode() in text
    path.write_bytes(text.replace(old.encode(), new.encode()))
