"""Writes: each checks what it is given, appends entries, and has the touched fixtures settled."""
