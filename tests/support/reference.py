"""Checks the JSON on standard input against the `expect` of a reference case: reference.py CASE.json

R fitted main effects and pairs to the cells that were run. So of a predicted number only the tier must agree, and the
interval must hold R's estimate. What R could only assume, the model may predict."""
import json
import sys

FOLLOW_FROM_PREDICTIONS = ("p_holm", "share")


def differences(expected, actual, path, predicted):
    if isinstance(expected, dict) and isinstance(actual, dict):
        if expected.get("tier") == "assumed" and actual.get("tier") == "predicted":
            return
        if expected.get("tier") == "predicted":
            held = "est" not in expected or actual.get("lo") is None or actual["lo"] <= expected["est"] <= actual["hi"]
            if actual.get("tier") != "predicted" or not held:
                yield f"{path}: expected a prediction that holds {expected.get('est')}, got {actual}"
            return
        for key, value in expected.items():
            if not (predicted and key in FOLLOW_FROM_PREDICTIONS):
                yield from differences(value, actual.get(key, "(missing)"), f"{path}.{key}", predicted)
    elif type(expected) in (int, float) and type(actual) in (int, float):
        if abs(actual - expected) > 1e-6 * abs(expected) + 1e-9:
            yield f"{path}: expected {expected}, got {actual}"
    elif type(expected) is not type(actual) or expected != actual:
        yield f"{path}: expected {expected}, got {actual}"


with open(sys.argv[1], encoding="utf-8") as case:
    expect = json.load(case)["expect"]
found = list(differences(expect, json.load(sys.stdin), sys.argv[1], '"predicted"' in json.dumps(expect)))
sys.exit("\n".join(found) or None)
