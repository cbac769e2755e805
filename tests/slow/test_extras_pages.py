"""Each extra's page holds its demo, so this also plays every demo."""

import pytest

from shared import stages
from shared.course import refresh


@pytest.mark.parametrize("name", stages.EXTRAS)
def test_an_extra_is_short_and_its_page_is_fresh(name):
    page = stages.STAGES[-1] / "extras" / f"{name}.md"
    text = page.read_text("utf-8")
    assert f"$ pinocchio demo {name}\n" in text
    assert text == refresh.refreshed(page), "Run python -m shared.course.refresh."
    assert page.with_suffix(".py").read_text("utf-8").count("\n") <= 130
