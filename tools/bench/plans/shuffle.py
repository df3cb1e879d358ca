"""Puts the items of each FROM list in another order."""

import random
import re
from collections.abc import Iterator

TOKEN = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*\n?|\w+|.""", re.DOTALL)
ENDS_FROM = {"where", "group", "having", "order", "limit", "union", "intersect", "except", "window"}


def shuffled(query: str, seed: int) -> str:
    """Tables that are tied together by JOIN ... ON move as one."""
    return shuffle_level(iter(TOKEN.findall(query)), random.Random(seed))


def shuffle_level(tokens: Iterator[str], chance: random.Random) -> str:
    """Takes the tokens up to a closing parenthesis, or the end."""
    text = ""
    items: list[str] = []  # of the FROM list that is open
    for token in tokens:
        if token == ")":
            break
        if token == "(":
            token = f"({shuffle_level(tokens, chance)})"
        if items and token.lower() in ENDS_FROM:
            text += listed(items, chance)
            items = []
        if not items:
            text += token
            items = [""] if token.lower() == "from" else []
        elif token == ",":
            items.append("")
        else:
            items[-1] += token
    return text + listed(items, chance)


def listed(items: list[str], chance: random.Random) -> str:
    return ",".join(f" {item} " for item in chance.sample(items, len(items)))
