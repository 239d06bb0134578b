"""Inputs that could expose or erase somebody, to go with couple.csv, where 1 and 2 stand out."""

import json
from pathlib import Path

PEOPLE = Path(__file__).parent / "cases" / "people"
COUPLE = PEOPLE / "couple.csv"
NAMING = ("partner", "closest", "declared")

# The files, the columns of the last besides its id, and who must be withheld.
WITHHELD = [
    (["ages.csv", "cities.csv"], "", "12"),
    (["cities.csv", "ages.csv"], "", "12"),
    (["birth-year-column.csv"], "", "12"),
    (["typed-header.csv"], "", "12"),
    (["partial-update.jsonl"], "", "1"),
    (["wrong-year.jsonl"], "", "1"),
    (["birth-year.jsonl"], "birth_date=born", "1"),
    (["birth-unwrapped-micros.jsonl"], "birth_date=born", "1"),
    (["age-numeric.jsonl"], "age=age", "1"),
    (["binlog-time-goes-back.jsonl"], "consent=ok,attributes=city", "1"),
    (["half-emoji.jsonl"], "consent=ok,attributes=city", "1"),
]
NOBODY_ERASED = [
    ("key-update.jsonl", "attributes=city"),
    ("zero-deleted-at.jsonl", "attributes=city,deleted=deleted_at"),
    ("unavailable-household.jsonl", "attributes=city,household=home"),
    ("mongodb.jsonl", "attributes=city"),
]


def mapping(source, columns):
    id = "_id" if "mongodb" in str(source) else "id"
    return ["--columns", f"{source}:id={id},{columns}"] if columns else []


def change(op, row, second=0, before=None, **source):
    """A record of Debezium's."""
    sides = {"before": row} if op == "d" else {"before": before, "after": row}
    source = {"name": "db", "ts_ms": 1_790_000_000_000 + 1000 * second} | source
    return json.dumps(sides | {"op": op, "source": source})


def typed(record, **types):
    """The same inside its schema."""
    fields = [{"field": name, "optional": True} | type for name, type in types.items()]
    schema = {"fields": [{"field": "after", "fields": fields}]}
    return json.dumps({"schema": schema, "payload": json.loads(record)})
