"""Save a small model of every built-in with its answers, which later releases are tested against.

Run it with the release's own code when a model format is released: `python scripts/pin_release.py FOLDER`.
FOLDER must hold `endings.py`, the plugin of that release's tutorial.
"""

import sys
from pathlib import Path
from typing import Any

import polars as pl

from lexchain import TextClassifier

EXAMPLES = Path(__file__).parents[1] / "examples"
# Spellings that a tokenizer may come to read otherwise.
ODD = {
    "STRASSE oder Straße? İade SINIR sınır!": "delivery",
    "not my password, never :( 👍🏽 ❤️": "account",
    "&#233;t&#233; &amp; ΟΔΟΣ οδός مُحَمَّد كتـاب יְרוּשָׁלַיִם": "billing",
}
MODELS: dict[str, dict[str, Any]] = {
    "margin": {},
    "knn": {"tokenizer": "regex", "stemmer": "lancaster", "representation": "bow + opening", "classifier": "knn(k=3)"},
    "ensemble": {"tokenizer": "tweet", "representation": "wvtf + pairs", "classifier": "ensemble"},
    "logreg": {"tokenizer": "whitespace", "stemmer": "dutch_simple", "representation": "bow", "classifier": "logreg"},
    "cber": {"chain": "cber"},
    "wordnet": {"tokenizer": "treebank", "representation": "sawn + concepts", "measure": "lin"},
    "sentiment": {"stopwords": "english", "representation": "ninedim + so_pmi(orientation=[labels, lexicon])"},
    "pmi": {"representation": "so_pmi(orientation=pmi, positive=[my], negative=[not])"},
    "skops": {"representation": "sklearn(TfidfVectorizer)", "classifier": "sklearn(LogisticRegression)"},
    "encoder": {"representation": "encoder"},
    "plugin": {"representation": "wvtf + endings"},
    "promise": {"representation": "chars(longest=4)", "max_error": 0.3},
    "local": {"representation": "wvtf", "reliability": "meta(data=[statistics, features], scope=local)"},
}


def main(folder: Path) -> None:
    tickets = pl.read_csv(EXAMPLES / "tickets.csv").select("text", "label")
    odd = pl.DataFrame({"text": list(ODD), "label": list(ODD.values())})
    new = pl.read_csv(EXAMPLES / "new_tickets.csv")["text"].to_list()
    asked = [*new, *tickets["text"][::19], *ODD, *map(str.upper, ODD), "asdf qwer", "", "the"]
    for name, options in MODELS.items():
        rows = pl.concat([tickets if name in ("promise", "local") else tickets.gather_every(5), odd])
        model = TextClassifier(**options, plugins=[folder / "endings.py"])
        if name == "promise":
            model.fit(*rows[::2].get_columns(), calibration=rows[1::2].get_columns())
        else:
            model.fit(*rows.get_columns())
        model.save(folder / f"{name}.lexchain")
        model.decide(asked, top=2).insert_column(0, pl.Series("text", asked)).write_csv(folder / f"{name}.csv")
        if name == "margin":
            sample = model.sample(tickets["text"], n=120)
            sample = sample.with_columns(label=tickets["label"].gather(sample["row"] - 1))
            sample.write_csv(folder / "margin-sample.csv")
            certified = model.certify(sample, max_error=0.35)
            certified.save(folder / "certified.lexchain")
            coded = certified.decide(tickets["text"], top=2)
            coded.insert_column(0, tickets["text"]).write_csv(folder / "certified.csv")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
