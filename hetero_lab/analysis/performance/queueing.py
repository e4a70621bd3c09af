"""How long resident groups take, when they queue for the same parts of the device."""

from collections.abc import Sequence
from math import ceil

_BURSTINESS = 0.4
"""Requests come in bursts, so they wait this much longer than if they came at random."""
_OWN_WAIT = 1 / 3
"""The share of the time for its own requests to memory that a warp spends waiting, beyond their delay."""


def blend(*times: float, power: float = 6) -> float:
    """The longest of some times, and a little more if others come near it."""
    longest = max(times)
    return longest * float(sum((time / longest) ** power for time in times) ** (1 / power)) if longest else 0


def queued(busy: Sequence[float], alone: float, customers: int) -> list[float]:
    """The time of a round with 1, 2, ... customers, who each keep some servers `busy` and would take `alone`.

    This is mean value analysis. One customer takes `alone`, and many take what the busiest server needs. The
    first server issues instructions, which come evenly.
    """
    own = min(alone / sum(busy), 1) if any(busy) else 0
    thinking, queues, rounds = alone - own * sum(busy), [0.0] * len(busy), [alone]
    for others in range(customers):
        stays = [
            each * (own + queue + bool(server) * _BURSTINESS * min(each * others / rounds[-1], queue))
            for server, (each, queue) in enumerate(zip(busy, queues, strict=True))
        ]
        rounds.append(max(thinking + sum(stays), (others + 1) * max(busy)))
        queues = [(others + 1) * stay / rounds[-1] for stay in stays]
    return rounds[1:]


def wave(busy: Sequence[float], apart: float, together: float, rows: float, groups: int) -> float:
    """The cycles for `groups` on one unit, of which each keeps the servers `busy`.

    A customer is a row of warps, one for each scheduler. It waits for `apart` while its group's other `rows`
    can work, and the whole group waits for `together`.
    """
    each = [cycles / rows for cycles in busy]
    rounds = queued(each, blend(apart, each[0]) + _OWN_WAIT * sum(each[1:]), ceil(rows * groups) + 1)

    def with_working(count: int) -> float:
        below, part = divmod(rows * count, 1)
        return rounds[int(below) - 1] * (1 - part) + rounds[int(below)] * part

    # The chance that so many groups work while the others wait, and the pace at which they then finish.
    chance, pace = 1.0, 0.0
    for working in range(1, groups + 1):
        rate = working / with_working(working)
        chance *= (groups - working + 1) / together / rate
        chance, pace = chance / (1 + chance), (pace + chance * rate) / (1 + chance)
    at_random, in_turn = groups / pace, max(together + with_working(1), with_working(groups))
    return at_random + _BURSTINESS * (at_random - in_turn)
