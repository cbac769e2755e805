"""A skill's header, with the YAML library and without it."""

import sys

import pytest

from v5_sessions.extras.project import skills


def description(written):
    return skills.field(f"---\nname: a\nDescription: {written}\n---\n", "description")


@pytest.mark.parametrize(
    "written, meant",
    [
        (r'"Say \"caf\u00e9\"\nthen go"', 'Say "café" then go'),
        ("'It''s here'", "It's here"),
        ("no", "no"),
        ("Use when: the tests fail", "Use when: the tests fail"),
        ("[beta]", "[beta]"),
    ],
)
def test_a_header_means_what_its_writer_meant(written, meant):
    pytest.importorskip("yaml")
    assert description(written) == meant


def test_without_the_library_skills_load_and_escapes_get_one_line(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "yaml", None)
    skills.advise_once.cache_clear()
    assert description(">\n  Sweeps\n  up.") == "Sweeps up."
    assert not capsys.readouterr().err
    assert description(r'"a\tb"') and description("'It''s'")
    [line] = capsys.readouterr().err.splitlines()
    assert 'pip install -e ".[project]"' in line
