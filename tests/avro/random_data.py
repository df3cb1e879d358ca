"""Random Avro types, each with the SQL type that Spark gives it and a source of values."""

import datetime
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from harness import array, enum, logical, record


@dataclass
class Value:
    written: object  # as fastavro takes it
    sql: object  # as fastavro gives it from the SQL type's own schema
    text: str  # as `graft sql` shows it inside a struct


@dataclass
class Type:
    schema: object
    sql: str
    draw: Callable[[], Value]
    branch: str  # its name in a union


NULL = Value(None, None, "null")


def plain(value, text=None):
    return Value(value, value, str(value) if text is None else text)


class Generator:
    def __init__(self, random):
        self.random = random
        self.names = (f"n{number}" for number in itertools.count())
        self.defined = []

    def integer(self, bits):
        limit = 1 << self.random.choice([3, bits // 2, bits - 1])
        return self.random.choice([-limit, limit - 1, self.random.randrange(-limit, limit)])

    def text(self):
        return "".join(self.random.choices("abc xyé€😀", k=self.random.choice([0, 3, 12, 70])))

    def string(self):
        return plain(text := self.text(), f'"{text}"')

    def binary(self, text):
        return plain(text.encode(), text)

    def time(self, step, zone):
        span = 10**16 // step
        moment = datetime.datetime(1970, 1, 1, tzinfo=zone) + datetime.timedelta(
            microseconds=step * self.random.randrange(-span, span)
        )
        return plain(moment, f"{moment:%F %T.%f}".rstrip("0").rstrip("."))

    def date(self):
        return plain(datetime.date.fromordinal(self.random.randrange(1, 3_000_000)))

    def scalar(self):
        def real():
            return plain(self.random.randrange(-4000, 4000) / 8)

        def boolean():
            return plain(value := self.random.random() < 0.5, str(value).lower())

        unit, step = self.random.choice([("millis", 1000), ("micros", 1)])
        instant, local = f"timestamp-{unit}", f"local-timestamp-{unit}"
        schema, sql, draw = self.random.choice(
            [
                ("boolean", "boolean", boolean),
                ("int", "int", lambda: plain(self.integer(32))),
                ("long", "bigint", lambda: plain(self.integer(64))),
                ("float", "float", real),
                ("double", "double", real),
                ("string", "string", self.string),
                ("bytes", "binary", lambda: self.binary(self.text())),
                (logical("int", "date"), "date", self.date),
                (logical("long", instant), "timestamp", lambda: self.time(step, datetime.UTC)),
                (logical("long", local), "timestamp_ntz", lambda: self.time(step, None)),
            ]
        )
        return Type(schema, sql, draw, schema if isinstance(schema, str) else schema["type"])

    def named(self, schema, sql, draw):
        self.defined.append(Type(schema["name"], sql, draw, schema["name"]))
        return Type(schema, sql, draw, schema["name"])

    def decimal(self):
        precision = self.random.choice([1, 9, 18, 19, 38])
        scale = self.random.randint(0, precision)

        def draw():
            largest = 10**precision - 1
            unscaled = self.random.choice([largest, -largest, self.random.randint(-9, 9)])
            return plain(value := Decimal(f"{unscaled}e-{scale}"), f"{value:f}")

        schema = logical("bytes", "decimal", precision=precision, scale=scale)
        sql = f"decimal({precision},{scale})"
        if self.random.random() < 0.5:
            return Type(schema, sql, draw, "bytes")
        size = precision // 2 + self.random.choice([1, 20])
        return self.named(
            schema | {"type": "fixed", "name": next(self.names), "size": size}, sql, draw
        )

    def fixed(self):
        size = self.random.choice([1, 16])
        schema = {"type": "fixed", "name": next(self.names), "size": size}
        return self.named(
            schema, "binary", lambda: self.binary("".join(self.random.choices("xyz", k=size)))
        )

    def enum(self):
        symbols = [f"S{number}" for number in range(self.random.choice([1, 100]))]

        def draw():
            return plain(symbol := self.random.choice(symbols), f'"{symbol}"')

        return self.named(enum(next(self.names), *symbols), "string", draw)

    def reference(self):
        return self.random.choice(self.defined) if self.defined else self.scalar()

    def array(self, depth):
        item = self.type(depth)

        def draw():
            items = [item.draw() for _ in range(self.random.randrange(4))]
            text = "[" + ",".join(value.text for value in items) + "]"
            return Value([value.written for value in items], [value.sql for value in items], text)

        return Type(array(item.schema), f"array<{item.sql}>", draw, "array")

    def map(self, depth):
        item = self.type(depth)

        def draw():
            return keyed({key: item.draw() for key in "abc"[: self.random.randrange(4)]})

        return Type({"type": "map", "values": item.schema}, f"map<string,{item.sql}>", draw, "map")

    def record(self, depth, width=3):
        fields = {f"f{i}": self.type(depth) for i in range(self.random.randint(1, width))}
        schema = record(next(self.names), **{name: f.schema for name, f in fields.items()})
        return self.named(
            schema, struct(fields), lambda: keyed({name: f.draw() for name, f in fields.items()})
        )

    def union(self, depth):
        branches = [self.single(depth)]
        if self.random.random() < 0.4:
            branches += [self.enum(), self.record(depth)]
        members = {f"member{i}": branch for i, branch in enumerate(branches)}
        choices = list(members)
        choices.insert(self.random.randint(0, len(choices)), None)

        def draw():
            if not (chosen := self.random.choice(choices)):
                return NULL
            value = members[chosen].draw()
            whole = keyed({name: value if name == chosen else NULL for name in members})
            shown = whole if len(members) > 1 else value
            return Value((members[chosen].branch, value.written), shown.sql, shown.text)

        schema = [members[name].schema if name else "null" for name in choices]
        return Type(schema, struct(members) if len(members) > 1 else branches[0].sql, draw, "")

    def single(self, depth):
        if depth > 0 and self.random.random() < 0.4:
            return self.random.choice([self.array, self.map, self.record])(depth - 1)
        others = [self.decimal, self.fixed, self.enum, self.reference]
        return self.random.choice([self.scalar] * 6 + others)()

    def type(self, depth):
        if depth > 0 and self.random.random() < 0.3:
            return self.union(depth - 1)
        return self.single(depth)


def struct(fields):
    return "struct<" + ",".join(f"{name}:{field.sql}" for name, field in fields.items()) + ">"


def keyed(values):
    return Value(
        {key: value.written for key, value in values.items()},
        {key: value.sql for key, value in values.items()},
        "{" + ",".join(f'"{key}":{value.text}' for key, value in values.items()) + "}",
    )
