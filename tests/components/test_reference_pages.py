import runpy
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "docs" / "generate.py"


def test_the_generated_pages_are_current():
    pages = runpy.run_path(str(SCRIPT))["pages"]()
    stale = [path.name for path, text in pages.items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "run: python docs/generate.py"
