"""The little of JSON Schema that a tool's arguments need: names, types and ranges."""

from typing import Any

Json = dict[str, Any]
TYPES: dict[str, list[type]] = {
    "string": [str],
    "integer": [int],
    "number": [int, float],
    "boolean": [bool],
    "array": [list],
    "object": [dict],
}


def checked(arguments: Any, schema: Json) -> Json:
    """The arguments with defaults filled in, or a ValueError for the model to read.

    Only the top level is checked. What is nested is the tool's own business.
    """
    if not isinstance(arguments, dict):
        raise ValueError("the arguments must be a JSON object")
    properties = schema.get("properties", {})
    for name in schema.get("required", []):
        if name not in arguments:
            raise ValueError(f"the argument '{name}' is missing")
    for name, value in arguments.items():
        if name in properties:
            check_value(name, value, properties[name])
        elif not schema.get("additionalProperties"):
            known = ", ".join(properties) or "none"
            raise ValueError(f"there is no argument '{name}'. This tool takes: {known}")
    defaults = {n: p["default"] for n, p in properties.items() if "default" in p}
    return defaults | arguments


def check_value(name: str, value: Any, rules: Json) -> None:
    kind = str(rules.get("type"))
    # `isinstance` would let true pass for an integer.
    if kind in TYPES and type(value) not in TYPES[kind]:
        raise ValueError(f"'{name}' must be of type {kind}")
    if "enum" in rules and value not in rules["enum"]:
        raise ValueError(f"'{name}' must be one of {rules['enum']}")
    if isinstance(value, int | float):
        if value < rules.get("minimum", value):
            raise ValueError(f"'{name}' must be at least {rules['minimum']}")
        if value > rules.get("maximum", value):
            raise ValueError(f"'{name}' must be at most {rules['maximum']}")
