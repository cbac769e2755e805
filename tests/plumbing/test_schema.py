"""Which arguments a tool is given, and what the model is told of the others."""

import pytest

from shared.schema import checked

SCHEMA = {
    "properties": {
        "path": {"type": "string"},
        "offset": {"type": "integer", "minimum": 1, "default": 1},
        "limit": {"type": "integer", "minimum": 1, "maximum": 9},
        "dry_run": {"type": "boolean"},
        "ratio": {"type": "number"},
        "tags": {"type": "array"},
        "env": {"type": "object"},
        "mode": {"$ref": "#/$defs/Mode"},
        "size": {"anyOf": [{"type": "integer", "minimum": 0}, {"type": "null"}]},
        "key": {"type": ["integer", "string"]},
        "anything": True,
        "nothing": False,
    },
    "required": ["path"],
    "$defs": {"Mode": {"type": "string", "enum": ["fast", "slow"]}},
}


@pytest.mark.parametrize(
    "written, meant",
    [
        ({"offset": "2"}, {"offset": 2}),
        ({"offset": 2.0}, {"offset": 2}),
        ({"offset": None, "tags": None}, {}),
        ({"dry_run": "true"}, {"dry_run": True}),
        ({"ratio": " 0.5"}, {"ratio": 0.5}),
        ({"tags": '["a"]', "env": "{}"}, {"tags": ["a"], "env": {}}),
        ({"size": "3"}, {"size": 3}),
        ({"size": None}, {"size": None}),
        ({"key": "3"}, {"key": "3"}),
        ({"path": "null"}, {"path": "null"}),
        ({"anything": "[1]"}, {"anything": "[1]"}),
    ],
)
def test_the_right_value_in_another_type_is_converted(written, meant):
    result = checked({"path": "f"} | written, SCHEMA)
    assert repr(result) == repr({"offset": 1, "path": "f"} | meant)


def test_arguments_that_were_encoded_twice_are_refused():
    with pytest.raises(ValueError, match="must be a JSON object"):
        checked('{"path": "f"}', SCHEMA)


@pytest.mark.parametrize(
    "written, words",
    [
        ({"offset": True}, "'offset' must be of type integer, not true"),
        ({"offset": False}, "of type integer"),
        ({"offset": 2.5}, "of type integer"),
        ({"offset": "-1"}, "at least 1"),
        ({"offset": 0}, "at least 1"),
        ({"limit": ""}, "of type integer"),
        ({"tags": "None"}, "of type array"),
        ({"dryRun": True}, "no argument 'dryRun'"),
        ({"mode": "FAST"}, 'one of ["fast", "slow"]'),
        ({"limit": "10"}, "at most 9"),
        ({"ratio": "NaN"}, "finite"),
        ({"path": 3}, "of type string, not 3"),
        ({"path": None}, "of type string, not null"),
        ({"dry_run": 1}, "of type boolean"),
        ({"mode": "quick"}, 'one of ["fast", "slow"]'),
        ({"size": -1}, "at least 0 or of type null"),
        ({"nothing": 1}, "one of []"),
        ({"PATH": "g"}, "no argument 'PATH'"),
        ({"file": "f"}, "no argument 'file'. This tool takes: path, offset (optional)"),
    ],
)
def test_any_other_mistake_is_told_what_would_fit(written, words):
    with pytest.raises(ValueError) as refused:
        checked({"path": "f"} | written, SCHEMA)
    assert words in str(refused.value)


def test_a_missing_argument_is_named():
    with pytest.raises(ValueError, match=r"'path' is missing\. This tool takes: path"):
        checked({}, SCHEMA)


def test_no_two_calls_share_a_default():
    schema = {"properties": {"tags": {"default": []}}}
    checked({}, schema)["tags"].append("a")
    assert checked({}, schema) == {"tags": []}
