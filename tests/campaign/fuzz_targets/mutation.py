"""New inputs from old ones. A change to bytes nearly always breaks JSON, so most changes to that are to its values."""

import json
import random
from contextlib import suppress

_ODD = (None, True, False, 0, 1, -1, 0.5, 2**31, 2**63, 10**30, 1e308, "", " ", "\0", "\ud800", "\udc80", [], {}, [[]])


def json_lines(*values):
    return "".join(f"{json.dumps(value)}\n" for value in values).encode()


def _places(value):
    """Each collection in `value`, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


def _parsed(line):
    with suppress(ValueError, RecursionError):
        return json.loads(line) if line.startswith((b"{", b"[")) else None


class Mutator:
    """`mutate_bytes(data, size)` is libFuzzer's own mutator."""

    def __init__(self, seeds, words, mutate_bytes):
        self._lines = [line for seed in seeds for line in seed.split(b"\n")]
        self._pairs = [(key, json.dumps(holder[key])) for line in self._lines for holder, key in _places(_parsed(line))]
        self._words, self._mutate_bytes = words, mutate_bytes

    def __call__(self, data, size, seed):
        rng, lines = random.Random(seed), data.split(b"\n")
        at, chance = rng.randrange(len(lines)), rng.random()
        if chance < 0.08:
            lines.insert(at + 1, rng.choice(rng.choice([lines, self._lines])))
        elif chance < 0.16:
            del lines[at]
        elif chance < 0.9 and self._pairs and (places := list(_places(value := _parsed(lines[at])))):
            self._change(*rng.choice(places), rng)
            lines[at] = json.dumps(value).encode()
        else:
            return self._mutate_bytes(data, size)
        return b"\n".join(lines)[:size]

    def _change(self, holder, key, rng):
        old, chance = holder[key], rng.random()
        name, borrowed = rng.choice(self._pairs)
        if isinstance(old, str) and chance < 0.3:
            data = old.encode(errors="replace") or b" "
            holder[key] = self._mutate_bytes(data, len(data) + 64).decode(errors="replace")
        elif isinstance(old, str) and chance < 0.55:
            at = rng.randint(0, len(old))
            holder[key] = rng.choice([old[:at], ""]) + rng.choice(self._words) + rng.choice([old[at:], ""])
        elif chance < 0.7:
            holder[key] = json.loads(json.dumps(rng.choice(_ODD)))
        elif chance < 0.76:
            del holder[key]
        elif chance < 0.84:
            holder[key] = json.loads(rng.choice([text for other, text in self._pairs if other == key] or [borrowed]))
        elif isinstance(holder, dict):
            holder[str(name)] = json.loads(borrowed)
        else:
            holder.insert(key, json.loads(borrowed))


def repeatable(data, words, rng):
    """`data` around a piece to repeat: a few of its bytes, one of its lines, or words of the dictionary."""
    start, chance = rng.randint(0, len(data)), rng.random()
    if chance < 0.2:
        start = data.rfind(b"\n", 0, start) + 1
        piece = data[start:].partition(b"\n")[0] + b"\n"
    elif chance < 0.6:
        piece = data[start : start + rng.choice([1, 1, 2, 3, 5, 8, 20])] or b" "
    else:
        text = "".join(rng.choices(words, k=rng.randint(1, 2)))
        is_json = data[data.rfind(b"\n", 0, start) + 1 :].startswith(b'{"')
        piece = (json.dumps(text)[1:-1] if is_json else text).encode()
    if rng.random() < 0.25:  # so that the repetitions differ, as keys and names must
        at = rng.randint(0, len(piece))
        piece = piece[:at] + b"<n>" + piece[at:]
    return data[:start], piece, data[start:]


def repeated(piece, size):
    return b"".join(piece.replace(b"<n>", b"%d" % number) for number in range(size // len(piece)))
