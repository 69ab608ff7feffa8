"""Prints a CSV file of seeded trials in which the given gains are planted.

    plant.py a=1.25 b=1.5 a:b=1.12 size=m:1.1/l:1.3 --rounds 5 --noise 0.01

`a=1.25` is a switch that multiplies the metric by 1.25, `a:b=1.12` multiplies it further where both are on, and
`size=m:1.1/l:1.3` is a factor with the levels off, m and l.
"""
import argparse
import itertools
import math
import random

parser = argparse.ArgumentParser()
parser.add_argument("gains", nargs="*")
parser.add_argument("--rounds", type=int, default=5)
parser.add_argument("--noise", type=float, default=0.01)
parser.add_argument("--base", type=float, default=1000)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--metrics", default="rps", help="NAME[:POWER],...: the gains are raised to each one's power")
parser.add_argument("--design", default="full", choices=["full", "ladder", "first-and-last"])
parser.add_argument("--fail", default="", help="the cell that always fails, as the factors that are on: a+b")
options = parser.parse_args()

factors, interactions = {}, {}
for name, gain in (text.split("=") for text in options.gains):
    if ":" in name:
        interactions[frozenset(name.split(":"))] = float(gain)
    else:
        levels = (level.split(":") for level in gain.split("/")) if ":" in gain else [("on", gain)]
        factors[name] = {"off": 1.0} | {level: float(value) for level, value in levels}


def cells():
    count = len(factors)
    if options.design == "full":
        return list(itertools.product(*factors.values()))
    if options.design == "ladder":
        sets = [set(range(step)) for step in range(count + 1)]
    else:
        early = [set()] + [{index} for index in range(count)]
        sets = early + [set(range(count)) - each for each in early]
    return [tuple("on" if index in each else "off" for index in range(count)) for each in sets]


metrics = [(metric + ":1").split(":")[:2] for metric in options.metrics.split(",")]
noise = random.Random(options.seed)
print(",".join(["round", *factors, *(name for name, _ in metrics)]))
for number in range(1, options.rounds + 1):
    rows = []
    for cell in cells():
        on = {name for name, level in zip(factors, cell) if level != "off"}
        gain = math.prod(levels[level] for levels, level in zip(factors.values(), cell))
        gain *= math.prod(value for members, value in interactions.items() if members <= on)
        values = [f"{options.base * gain ** float(power) * noise.lognormvariate(0, options.noise):.9g}"
                  for _, power in metrics]
        if on == set(options.fail.split("+")):
            values = [""] * len(metrics)
        rows.append(",".join([str(number), *cell, *values]))
    if number > 1:  # the first round gives the order of the levels
        random.Random(number).shuffle(rows)
    print("\n".join(rows))
