"""Each extra's page holds its demo, so this also plays every demo."""

import pytest

from shared.cli import stages
from shared.course import demo
from shared.course.authoring import regenerate


@pytest.mark.parametrize("name", demo.EXTRAS)
def test_an_extra_is_short_and_its_page_is_fresh(name):
    page = stages.STAGES[-1] / "extras" / name / "README.md"
    text = page.read_text("utf-8")
    assert f"$ pinocchio demo {name}\n" in text
    assert text == regenerate.refreshed(page), "Regenerate this page."
    assert page.with_name(f"{name}.py").read_text("utf-8").count("\n") <= 130
