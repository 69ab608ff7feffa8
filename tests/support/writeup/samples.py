"""Writes a made-up experiment as CSV: samples.py NAME > NAME.csv. The numbers are seeded, and measure nothing."""
import csv
import itertools
import math
import random
import sys

# Text that some format would take for markup, a formula or its own punctuation.
HOSTILE = [
    "a|b", "=1+1", "-O3", "<b>50%_&", "</script>", "two\nlines", "优化编译", "-5", "*bold* _it_ `code` ~~no~~",
    "[x](http://a.example/) www.a.example me@a.example", "$x^2$ {braces} #1 \\n\\", "\"quoted\", it's; so",
    "-- ... (C) -> +plus+ /slash/ =eq=", "a\\|b &amp; {empty} [[link]] @@html:<i>@@ <<ref>> pass:[x]", "]]> <!-- -->",
]
LONG_NAMES = [
    "disable-speculative-execution-mitigations", "iptables_modules_unloaded", "perfect-locality-with-rss-and-xps",
    "interrupt-moderation", "busy-poll", "dhclient-stopped", "noqueue", "gro-off", "reno", "o3", "march-native", "lto",
    "send-recv-instead-of-write-read", "syscall-auditing-off", "seccomp-unconfined", "a-very-long-name-" * 5 + "end",
]


def switches(names, cells, rounds, gain, fails=lambda cell, turn: False):
    rng = random.Random(1)
    yield ["round", *names, "metric:rps", "metric:p50_us", "metric:p90_us", "metric:p99_us"]
    for turn in range(1, rounds + 1):
        drift = rng.gauss(0, 0.012)
        for cell in rng.sample(cells, len(cells)):
            rps = 224000 * math.exp(gain(cell) + drift + rng.gauss(0, 0.012))
            values = [rps] + [round(256e6 / rps * share * rng.gauss(1, 0.02)) for share in (0.9, 1.4, 2.6)]
            yield [turn, *("on" if bit else "off" for bit in cell), *([""] * 4 if fails(cell, turn) else values)]


def full(count):
    return list(itertools.product((0, 1), repeat=count))


def four_gains(cell):
    vcpus, o3, iptables, reno = cell
    return 0.223 * vcpus + 0.12 * o3 + 0.2 * iptables - 0.07 * reno + 0.113 * vcpus * iptables - 0.09 * o3 * iptables


def many_gains(cell):
    main = sum(bit * (0.2 / (1 + i) - 0.05 * (i % 5 == 4)) for i, bit in enumerate(cell))
    return main + 0.12 * cell[0] * cell[2] - 0.1 * cell[1] * cell[4]


def sixteen():
    rng = random.Random(2)
    cells = {tuple(rng.randrange(2) for _ in range(16)) for _ in range(260)}
    cells |= {tuple(int(i < rung) for i in range(16)) for rung in range(17)}
    return switches(LONG_NAMES, sorted(cells), 4, many_gains)


def levels(factor, names, metrics, rounds=5):
    rng = random.Random(3)
    gains = {(name, metric): rng.gauss(0.04 * (i % 5) - 0.08, 0.05) * (i > 0)
             for i, name in enumerate(names) for metric in metrics}
    yield ["round", f"factor:{factor}={names[0]}", *(f"metric:{metric}" for metric in metrics)]
    for turn in range(1, rounds + 1):
        for name in names:
            guarded = "'" + name if name[0] in "=+-@" else name
            yield [turn, guarded, *(9e4 * math.exp(gains[name, metric] + rng.gauss(0, 0.01)) for metric in metrics)]


def sweep():
    """A server that can answer 3,000 requests a second, or 60,000 with `fast`; `idle` does next to nothing."""
    rng = random.Random(4)
    yield ["round", "factor:rate=500", "fast", "idle", "metric:rps", "metric:p50_us", "metric:p99_us"]
    for turn, rate, (fast, idle) in itertools.product((1, 2, 3), (500, 1000, 2000, 8000, 32000, 128000), full(2)):
        most = 60000 if fast else 3000
        p50 = (100 / (1 - rate / most) if rate < most else 500000) * rng.gauss(1, 0.05)
        yield [turn, rate, *("on" if bit else "off" for bit in (fast, idle)), min(rate, most) * rng.gauss(1, 0.005), p50, 3 * p50]


FOUR = ["all-vcpus", "o3", "no-iptables", "reno"]
REDIS_TESTS = ("PING_INLINE PING_MBULK SET GET INCR LPUSH RPUSH LPOP RPOP SADD HSET SPOP ZADD ZPOPMIN LPUSH_LRANGE "
               "LRANGE_100 LRANGE_300 LRANGE_500 LRANGE_600 MSET").split()
SAMPLES = {
    "four": lambda: switches(FOUR, full(4), 5, four_gains),
    "two": lambda: switches(FOUR[:2], full(2), 5, lambda c: 0.22 * c[0] + 0.1 * c[1] + 0.11 * c[0] * c[1]),
    "steep": lambda: switches(FOUR[:3], full(3), 5, lambda c: 2.6 * c[0] + 0.1 * c[1] + 1.2 * c[2] + 0.6 * c[0] * c[2]),
    "sixteen": sixteen,
    "sweep": sweep,
    "failed": lambda: switches(FOUR, full(4), 5, four_gains,
                               lambda cell, turn: cell == (1, 1, 0, 0) or (turn == 3 and cell[2:] == (1, 1))),
    "all-failed": lambda: switches(FOUR[:2], full(2), 2, sum, lambda cell, turn: True),
    "ladder": lambda: switches(FOUR, [tuple(int(i < rung) for i in range(4)) for rung in range(5)], 5, four_gains),
    "one-round": lambda: switches(FOUR[:2], full(2), 1, lambda cell: 0.2 * cell[0] + 0.03 * cell[1]),
    "no-factors": lambda: switches([], full(0), 6, sum),
    "flavours": lambda: levels("flavour", ["package", "container", "optimised", "zig-cc", "mimalloc"],
                               [f"{test}.rps" for test in REDIS_TESTS]),
    "hostile": lambda: levels("level", ["base", *HOSTILE], ["rps"]),
}

if __name__ == "__main__":
    csv.writer(sys.stdout, lineterminator="\n").writerows(SAMPLES[sys.argv[1]]())
