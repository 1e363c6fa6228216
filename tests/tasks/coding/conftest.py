from itertools import count

import numpy as np
import pytest

from lexchain import Project

TOPICS = {
    "pay": "wage bonus salary",
    "boss": "manager chief leader",
    "hours": "shift overtime night",
    "tools": "laptop drill van",
}


@pytest.fixture(scope="session")
def survey():
    """600 distinct answers and their codes. Two words in each tell the code."""
    random, truth = np.random.default_rng(0), {}
    while len(truth) < 600:
        code = str(random.choice(list(TOPICS)))
        truth[" ".join([*random.choice(TOPICS[code].split(), 2), *(f"w{n}" for n in random.integers(40, size=3))])] = (
            code
        )
    return truth


@pytest.fixture
def make(tmp_path, write_csv, survey):
    """Makes a project on `survey`, or on other columns, with a code book unless one is given."""
    (chain := tmp_path / "chain.toml").write_text('representation = "wvtf"\n')
    book, numbers, made = write_csv("book.csv", code=list(TOPICS), title=[f"About {c}" for c in TOPICS]), count(), []

    def project(columns=None, **options):
        answers = write_csv(f"answers{(number := next(numbers))}.csv", **(columns or {"text": list(survey)}))
        options = {"codebook": book, "max_error": 0.1, "chain": chain} | options
        made.append(Project.create(tmp_path / f"{number}.coding", answers, **options))
        return made[-1]

    yield project
    for each in made:
        each.close()


@pytest.fixture
def work(survey):
    """Codes until the project is done, or hands out the first tasks of an audit. Returns all tasks."""

    def run(project, truth=survey, *, to_audit=False, count=25, coder=""):
        asked = []
        while (tasks := project.next(count, coder)) and not (to_audit and tasks[0].audit):
            project.answer({task.id: truth[task.text] for task in tasks}, coder)
            asked += tasks
        return tasks if to_audit else asked

    return run
