"""The base of every fact that stages pass to each other."""

import msgspec


class Record(msgspec.Struct, frozen=True):
    """Named, typed fields, checked when they are read back. A field may hold a NumPy array."""


class Kind(Record, frozen=True, tag_field="kind", tag=True):
    """One of several alternatives. It is stored with its class's name, which must not change."""
