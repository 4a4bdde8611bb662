import pytest

from hebbench.gui import tasks, theme
from hebbench.gui.session import Session


@pytest.fixture
def session(qapp):
    theme.apply("light", 1.0)
    session = Session()
    crashes = []
    session.crashed.connect(crashes.append)
    yield session
    tasks.cancel_all()
    session.close()
    qapp.processEvents()
    for crash in crashes:
        raise crash
