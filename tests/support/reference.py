"""Checks the JSON on standard input against the `expect` of a reference case: reference.py CASE.json"""
import json
import sys


def differences(expected, actual, path):
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key, value in expected.items():
            yield from differences(value, actual.get(key, "(missing)"), f"{path}.{key}")
    elif type(expected) in (int, float) and type(actual) in (int, float):
        if abs(actual - expected) > 1e-6 * abs(expected) + 1e-9:
            yield f"{path}: expected {expected}, got {actual}"
    elif type(expected) is not type(actual) or expected != actual:
        yield f"{path}: expected {expected}, got {actual}"


with open(sys.argv[1], encoding="utf-8") as case:
    found = list(differences(json.load(case)["expect"], json.load(sys.stdin), sys.argv[1]))
sys.exit("\n".join(found) or None)
