import warnings

import pytest

from lexchain import wordnet


@pytest.fixture(scope="session")
def index():
    return wordnet.load()


@pytest.fixture(scope="session")
def oracle(shared):
    """NLTK's reader of the same WordNet."""
    import nltk
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class Reader(WordNetCorpusReader):
        def map_wn(self, version="wordnet"):
            return None  # Only other languages need this slow step.

    nltk.data.path.insert(0, str(shared / "nltk_data"))
    with warnings.catch_warnings(action="ignore"):
        return Reader(nltk.data.find("corpora/wordnet.zip/wordnet/"), None)


@pytest.fixture(scope="session")
def synsets(oracle):
    """NLTK's synsets in the order of our sense ids, which is that of WordNet's files."""
    return [synset for pos in "nvar" for synset in oracle.all_synsets(pos)]
