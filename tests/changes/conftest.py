import os

import pytest


@pytest.fixture(autouse=True)
def no_flushing(monkeypatch):
    """Flushing is slow, and makes no difference to anything short of a power cut."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.fixture
def root(tmp_path):
    (tmp_path / "project").mkdir()
    return (tmp_path / "project").resolve()
