"""Fetching warpwatch's own CUDA packages, here from a folder that holds one made-up wheel."""

import os
import sys
import zipfile
from importlib import metadata

import pytest
from warpwatch import launcher, toolkit

LIBRARY = "nvidia/cu13/lib/libnvrtc.so.13"


@pytest.fixture
def home(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "parts-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr(LIBRARY, "")
        wheel.writestr("parts-1.dist-info/METADATA", "Name: parts\nVersion: 1\n")
        wheel.writestr("parts-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("parts-1.dist-info/RECORD", "")
    (tmp_path / "python").mkdir()
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "python"))
    monkeypatch.setattr(toolkit, "REQUIREMENTS", ["parts==1"])
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", tmp_path.as_uri())
    monkeypatch.delenv("WARPWATCH_CUDA", raising=False)
    return tmp_path / "python/share/warpwatch/cuda-13.0"


def test_no_dependency_is_one_of_nvidias():
    names = metadata.requires("warpwatch")
    assert names
    assert not [name for name in names if name.startswith(("nvidia", "cuda"))]


def test_it_is_fetched_once_and_leaves_standard_output_alone(home, capfd):
    toolkit.fetch()
    said = capfd.readouterr()
    assert not said.out
    assert str(home) in said.err
    first = launcher.environment()["LD_LIBRARY_PATH"].split(os.pathsep)[0]
    assert first == str((home / LIBRARY).parent)
    toolkit.fetch()
    assert not capfd.readouterr().err


def test_the_neighbours_constraints_do_not_apply(home, tmp_path, monkeypatch):
    (tmp_path / "constraints.txt").write_text("parts==2\n")
    monkeypatch.setenv("PIP_CONSTRAINT", str(tmp_path / "constraints.txt"))
    toolkit.fetch()
    assert (home / LIBRARY).exists()


def test_a_python_that_is_not_the_users_leaves_it_with_their_data(home, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "out of reach"))
    toolkit.fetch()
    assert toolkit.libraries() == tmp_path / "data/warpwatch/cuda-13.0/nvidia/cu13/lib"


def test_a_failure_leaves_nothing_and_the_next_start_tries_again(home, monkeypatch, capfd):
    monkeypatch.setattr(toolkit, "REQUIREMENTS", ["parts==2"])
    toolkit.fetch()
    assert "only recordings and --via" in capfd.readouterr().err
    assert [path.name for path in home.parent.iterdir()] == ["lock"]
    monkeypatch.setattr(toolkit, "REQUIREMENTS", ["parts==1"])
    toolkit.fetch()
    assert (home / LIBRARY).exists()


def test_it_can_be_declined(home, monkeypatch):
    monkeypatch.setenv("WARPWATCH_CUDA", "none")
    toolkit.fetch()
    assert not home.parent.exists()
