"""A model says so when the code behind its answers has changed."""

import sys
from importlib.metadata import version

import pytest

import lexchain
from lexchain.plugin import Stemmer

SOURCE = '''
from pathlib import Path

import cut_rules
from lexchain.plugin import Stemmer


class Cut(Stemmer):
    """The first letters."""

    def stem(self, words):
        kept = Path(__file__).with_name("kept.txt").read_text().split()
        return [word if word in kept else word[: cut_rules.LETTERS] for word in words]
'''
HOOK = """
from lexchain.plugin import hookimpl

@hookimpl
def lexchain_stemmers():
    return {"cut": "cut_package.plugin:Cut"}
"""


@pytest.fixture
def notes(example, tmp_path, caplog):
    """Trains a model. What it returns gives the notes on opening that model."""

    def train(**options):
        lexchain.TextClassifier(**options).fit(*example).save(tmp_path / "model")

        def opened(*plugins):
            caplog.clear()
            lexchain.load(tmp_path / "model", plugins).save(tmp_path / "model")
            return caplog.text

        return opened

    return train


@pytest.fixture
def file(save, tmp_path, monkeypatch):
    save("LETTERS = 4", "cut_rules.py"), save("refund", "kept.txt")
    monkeypatch.syspath_prepend(tmp_path)
    yield save(f"{SOURCE}# {tmp_path}", "cut.py")
    for name in [name for name in sys.modules if name.startswith("cut_")]:
        del sys.modules[name]


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("cut.py", "word[: cut", "word[1: cut", "its code has changed"),
        ("cut_rules.py", "4", "5", "the module cut_rules has changed"),
        ("kept.txt", "refund", "invoice", "the file kept.txt has changed"),
        ("cut.py", '"""The first letters."""', "# Other words.\r\n", ""),
    ],
)
def test_an_edit_is_noticed_also_after_saving_again(notes, file, name, old, new, said):
    opened = notes(stemmer="cut", plugins=[file])
    assert opened(file) == ""
    edited = file.with_name(name)
    edited.write_text(edited.read_text().replace(old, new))
    for found in (opened(file), opened(file)):
        assert said in found and bool(said) == bool(found)


def test_a_class_from_a_file_is_found_once_installed(notes, file, save, tmp_path):
    opened = notes(stemmer="cut", plugins=[file])
    with pytest.raises(lexchain.LexchainError, match="--plugin"):
        opened()
    for folder in ("cut_package", "cut_package-1.dist-info"):
        (tmp_path / folder).mkdir()
    save("[lexchain]\ncut = cut_package", "cut_package-1.dist-info/entry_points.txt")
    save(HOOK, "cut_package/__init__.py"), save("refund", "cut_package/kept.txt")
    packaged = save(SOURCE, "cut_package/plugin.py")
    assert opened() == ""
    packaged.write_text(SOURCE.replace("in kept", "not in kept"))
    assert "its code has changed" in opened()


@pytest.mark.parametrize("stemmer", ["snowball", "porter", "wordnet"])
def test_another_release_of_a_library_is_noticed(notes, save, tmp_path, monkeypatch, stemmer):
    opened, trained_with = notes(stemmer=stemmer), version("PyStemmer")
    assert opened() == ""
    (tmp_path / "PyStemmer-9.9.dist-info").mkdir()
    save("Stemmer.so,,", "PyStemmer-9.9.dist-info/RECORD")
    monkeypatch.setattr(sys.modules["Stemmer"].__spec__, "origin", str(tmp_path / "Stemmer.so"))
    assert f"pystemmer was {trained_with} and is 9.9" in opened()


def test_a_class_in_a_script_is_known_by_its_methods(notes):
    def first(self, words):
        return [word[:3] for word in words]

    def last(self, words):
        return [word[-3:] for word in words]

    def cut(stem):
        return type("Cut", (Stemmer,), {"stem": stem, "__module__": "__main__"})

    opened = notes(stemmer=cut(first)())
    assert opened(cut(first)) == ""
    assert "its class has changed" in opened(cut(last))
