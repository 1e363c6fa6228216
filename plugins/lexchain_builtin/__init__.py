"""The built-in methods. They register as any other package's would."""

from pathlib import Path

from lexchain.plugin import hookimpl


def _offer(folder: str, **classes: str) -> dict[str, str]:
    return {name: f"{__name__}.{folder}.{name}:{class_name}" for name, class_name in classes.items()}


@hookimpl
def lexchain_tokenizers() -> dict[str, str]:
    return _offer(
        "tokenizers", words="Words", whitespace="Whitespace", regex="Regex", treebank="Treebank", tweet="Tweet"
    )


@hookimpl
def lexchain_stemmers() -> dict[str, str]:
    return _offer(
        "stemmers",
        none="Unstemmed",
        porter="Porter",
        snowball="Snowball",
        lancaster="Lancaster",
        dutch_simple="DutchSimple",
        wordnet="WordNetStemmer",
    )


@hookimpl
def lexchain_representations() -> dict[str, str]:
    return _offer(
        "representations",
        bow="Bow",
        wvtf="Wvtf",
        chars="Chars",
        opening="Opening",
        pairs="Pairs",
        sawn="Sawn",
        sawn_wvtf="SawnWvtf",
        concepts="Concepts",
        ninedim="NineDim",
        so_pmi="SoPmi",
        encoder="Encoder",
        context="Context",
    )


@hookimpl
def lexchain_measures() -> dict[str, str]:
    return _offer("measures", wup="Wup", path="Path", lch="Lch", res="Res", lin="Lin", jcn="Jcn", lesk="Lesk")


@hookimpl
def lexchain_classifiers() -> dict[str, str]:
    return _offer(
        "classifiers",
        nb="Nb",
        svm="Svm",
        logreg="Logreg",
        knn="Knn",
        sklearn="Sklearn",
        ensemble="Ensemble",
        finetune="Finetune",
    )


@hookimpl
def lexchain_reliabilities() -> dict[str, str]:
    return _offer("reliabilities", margin="Margin", meta="Meta")


@hookimpl
def lexchain_presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).with_name("presets").glob("*.toml"))}
