"""How bytes become a case. The first picks one of a target's checks, and that check draws on the rest.

A check returns whether the parser accepted its input, and raises on a fault. Those named `any_` take the
bytes as they are. Those named `known_` write known values, and require the same values back.
"""

import re
from importlib import import_module
from random import Random

INPUT_BYTES_MAX = 4096
TARGETS = ("json", "senml", "influx", "logs", "records", "streams", "numbers", "sql", "patches")
AWKWARD = "ab Z09,;=\"'\\#.:/|{}[]%?$-_\t\né°温🌡\u2028"

_WORD = re.compile(rb"[0-9]+|[A-Za-z_]+|[\xc2-\xf4][\x80-\xbf]*|->>?|.", re.DOTALL)
_NUMBERS = ["0", "00", "-1", "13", "24", "31", "60", "99", "0000", "0001", "1970", "9999", "1e99", "1e308"]
_NUMBERS += ["1e999", "1e-320", "253402300800", str(2**63), "9" * 400, "\u0663", "\u00b2"]
_ODD = [*AWKWARD, *"\0\r()+\ufeff\u2212\u0130", "\\u0000", "\\ud800", "NaN", "null", "true", "x" * 301]


class Draw:
    """Choices that follow the bytes, so that a small mutation makes a small change."""

    def __init__(self, data):
        self._data, self._at, self._beyond = data, 0, Random(data)
        self.shown = None

    def take(self, count):
        some = self._data[self._at : self._at + count]
        self._at += count
        return some + self._beyond.randbytes(count - len(some))

    def rest(self):
        return self.show(self._data[self._at :])

    def show(self, given):
        """What the parser is given, for the report of a fault."""
        self.shown = given
        return given

    def below(self, limit):
        return int.from_bytes(self.take(((limit - 1).bit_length() + 7) // 8)) % limit

    def pick(self, *choices):
        return choices[self.below(len(choices))]

    def some(self, most, least=1):
        return range(least + self.below(most - least + 1))

    def text(self, letters=AWKWARD, most=12):
        return "".join(self.pick(*letters) for _ in self.some(most, 0))

    def number(self):
        """As JSON spells it, with up to 12 digits."""
        whole = self.below(10 ** self.pick(1, 3, 4, 7))
        fraction = "".join(str(self.below(10)) for _ in self.some(5, 0))
        return f"{self.pick('', '-')}{whole}.{fraction}".removesuffix(".")


class Target:
    """`checks` has each check's seeds. One that has none starts from random bytes."""

    def __init__(self, checks):
        self._checks = list(checks)
        self.seeds = [
            bytes([place]) + (seed.encode() if isinstance(seed, str) else seed)
            for place, seeds in enumerate(checks.values())
            for seed in seeds or [Random(each).randbytes(200) for each in range(8)]
        ]

    def run(self, data):
        draw = Draw(data)
        check = draw.pick(*self._checks)
        try:
            return check.__name__, check(draw)
        except BaseException as fault:
            fault.add_note(f"{check.__name__} gave the parser: {draw.shown!a}")
            raise


def load(name):
    return Target(import_module(f"tests.fuzz.targets.{name}").CHECKS)


def mutated(random, corpus, data=None):
    """Word by word, since a random byte mostly ends a text's way at the parser's first check."""
    data = data or random.choice(corpus)
    words = _WORD.findall(data[2:]) or [b""]
    for _ in range(random.choice([1, 1, 2, 4])):
        at, kind = random.randrange(len(words) + 1), random.randrange(20)
        others = _WORD.findall(random.choice(corpus)[2:]) or [b""]
        if kind == 0:  # A long run shows a parser whose time or depth grows too fast.
            words[at:at] = words[at : at + random.randint(1, 4)] * random.choice([3, 40, 300, 2000])
        elif kind < 7 and (numbers := [place for place, word in enumerate(words) if word.isdigit()]):
            words[random.choice(numbers)] = random.choice(_NUMBERS).encode()
        else:
            piece = others[random.randrange(len(others)) :][: random.choice([1, 1, 3, 20])]
            odd = [random.choice(_ODD).encode()]
            words[at : at + random.choice([0, 1, 1, 3])] = random.choice([[], piece, piece, odd])
    head = data[:2] if random.randrange(8) else data[:1] + random.randbytes(1)
    return (head + b"".join(words))[:INPUT_BYTES_MAX]
