"""What Windows needs, as far as it can be simulated."""

import json
import shlex
import sys

import pytest

from lexchain.cli import terminal


def test_a_command_comes_back_from_a_posix_shell():
    words = ["lexchain", "it's $5.csv", "--classifier", "svm(C=1)", ""]
    assert shlex.split(terminal.command(words)) == words


@pytest.mark.parametrize(
    ("word", "cmd", "powershell"),
    [
        (r"C:\data\été.csv", r"C:\data\été.csv", r"C:\data\été.csv"),
        ("svm(C=1)", '"svm(C=1)"', '"svm(C=1)"'),
        ("R&D, it's.csv", '"R&D, it\'s.csv"', '"R&D, it\'s.csv"'),
        ("my data\\", '"my data\\\\"', '"my data\\\\"'),
        ("it's $(x)", '"it\'s $(x)"', "'it''s $(x)'"),
        ('say "a" & b', '"say ""a"" & b"', "'say \"a\" & b'"),
        ("%PATH%", '""^%"PATH"^%""', '"%PATH%"'),
        ("", '""', '""'),
    ],
)
def test_a_command_is_quoted_for_the_shell_in_use(monkeypatch, word, cmd, powershell):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.delenv("PROMPT", raising=False)
    assert terminal.command(["lexchain", word]) == f"lexchain {powershell}"
    monkeypatch.setenv("PROMPT", "$P$G")
    assert terminal.command(["lexchain", word]) == f"lexchain {cmd}"


def test_wildcards_expand(cli, save, tmp_path):
    for name in "ab":
        save("text,label\n" + f"{name} one,{name}\n{name} two,{name}\n", f"wave[1]{name}.csv")
    model = tmp_path / "model.lexchain"
    assert cli("train", tmp_path / "wave[1]*.csv", "-o", model).code == 0
    assert json.loads(cli("info", tmp_path / "*.lexchain", "--json").out)["classes"] == ["a", "b"]
    assert "matches" in cli("info", tmp_path / "wave[1]?.csv").err
    assert "none*.csv" in cli("train", tmp_path / "none*.csv", "-o", model).err


def test_redirected_output_is_utf_8(python, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "Privé_ж" in python("-m", "lexchain", "info", tmp_path / "Privé_ж").stderr
