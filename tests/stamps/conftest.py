import shutil

import pytest

from tests.authority import Authority


@pytest.fixture
def authority(tmp_path, without, monkeypatch):
    if not shutil.which("openssl"):
        without("the timestamp authority needs the openssl command")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Authority(tmp_path / "authority") as running:
        yield running
