"""The little of JSON Schema that a tool's arguments need: names, types and ranges.

Each argument is checked against `type`, `enum`, `const`, `minimum` and `maximum`, which
may stand behind `anyOf`, `oneOf` or a `$ref` within the schema. Other keywords are
ignored, and what is inside a list or an object is the tool's own business.

The right value in the wrong type, such as "2" for 2, is converted. Nothing is guessed:
any other mistake gets an error, from which the model can correct itself.
"""

import json
import math
from copy import deepcopy
from typing import Any

from shared.text import one_line

Json = dict[str, Any]
# Compared with `type`, because `isinstance` would let true pass for an integer.
TYPES: dict[str, list[type]] = {
    "string": [str],
    "integer": [int],
    "number": [int, float],
    "boolean": [bool],
    "array": [list],
    "object": [dict],
    "null": [type(None)],
}


def checked(arguments: Any, schema: Json) -> Json:
    """The arguments with defaults filled in, or a ValueError for the model to read."""
    top = resolved(schema, schema)
    listed, required = top.get("properties", {}), top.get("required", [])
    properties = {name: resolved(listed[name], schema) for name in listed}
    names = [described(n, properties[n], n in required) for n in properties]
    takes = f"This tool takes: {', '.join(names) or 'none'}"
    if not isinstance(arguments, dict):
        raise ValueError(f"the arguments must be a JSON object. {takes}")
    given: Json = {}
    for name, value in arguments.items():
        if name not in properties:
            if top.get("additionalProperties", False) is False:
                raise ValueError(f"there is no argument '{name}'. {takes}")
            given[name] = value
            continue
        try:
            given[name] = fitted(value, choices(properties[name], schema))
        except ValueError as wanted:
            if name in required or value is not None:  # null: left out
                shown = one_line(json.dumps(value, ensure_ascii=False), 60)
                raise ValueError(f"'{name}' must be {wanted}, not {shown}") from None
    for name in required:
        if name not in given:
            raise ValueError(f"the argument '{name}' is missing. {takes}")
    defaults = {n: p["default"] for n, p in properties.items() if "default" in p}
    return deepcopy(defaults) | given


def described(name: str, rules: Json, is_required: bool) -> str:
    notes = [] if is_required else ["optional"]
    if about := rules.get("description"):
        notes.append(one_line(str(about), 80))
    return f"{name} ({'; '.join(notes)})" if notes else name


def resolved(rules: Any, schema: Json) -> Json:
    """The rules, together with those that their `$ref` points to."""
    if not isinstance(rules, dict):  # `true` allows anything, and `false` nothing.
        return {} if rules else {"enum": []}
    if not str(rules.get("$ref")).startswith("#/"):
        return rules
    target: Any = schema
    for key in rules["$ref"].split("/")[1:]:
        target = target.get(key) if isinstance(target, dict) else None
    return target | rules if isinstance(target, dict) else rules


def choices(rules: Json, schema: Json) -> list[Json]:
    """The alternatives that a value may fit, each with one type at most."""
    if isinstance(rules.get("type"), list):
        return [rules | {"type": kind} for kind in rules["type"]]
    common = {key: rules[key] for key in rules if key not in ("anyOf", "oneOf")}
    found = []
    for option in rules.get("anyOf") or rules.get("oneOf") or []:
        found += choices(common | resolved(option, schema), schema)
    return found or [rules]


def fitted(value: Any, options: list[Json]) -> Any:
    """The value, in another type if need be. A ValueError says what would fit."""
    if not all(unmet(value, rules) for rules in options):
        return value
    wanted = []
    for rules in options:
        other = converted(value, rules)
        if not (why := unmet(other, rules)):
            return other
        wanted.append(why)
    raise ValueError(" or ".join(wanted))


def unmet(value: Any, rules: Json) -> str:
    """What the value would have to be, or nothing if it fits."""
    kind = str(rules.get("type"))
    if kind in TYPES and type(value) not in TYPES[kind]:
        return f"of type {kind}"
    allowed = [rules["const"]] if "const" in rules else rules.get("enum", [value])
    if value not in allowed:
        return f"one of {json.dumps(allowed, ensure_ascii=False)}"
    if isinstance(value, float) and not math.isfinite(value):
        return "a finite number"
    if isinstance(value, int | float):
        if value < rules.get("minimum", value):
            return f"at least {rules['minimum']}"
        if value > rules.get("maximum", value):
            return f"at most {rules['maximum']}"
    return ""


def converted(value: Any, rules: Json) -> Any:
    """A local server's template may give every argument as a string."""
    if rules.get("type") != "string":
        value = decoded(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def decoded(value: Any) -> Any:
    """What a string holds, if it holds JSON."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


def read_arguments(text: str) -> Any:
    """A call's arguments arrive as a string, which may not be JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise ValueError(
            "the arguments are not valid JSON, so nothing was run. If your reply "
            "was cut off at its length limit, do the work in smaller pieces."
        ) from None
