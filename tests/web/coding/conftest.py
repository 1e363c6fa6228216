import threading
from contextlib import ExitStack

import pytest

from lexchain.tasks.coding import Project
from lexchain.web import running
from lexchain.web.coding import coding_app, link_to


class Coder:
    """A tab of the page, and the person at it."""

    def __init__(self, page):
        self.page, self.press, self.type = page, page.keyboard.press, page.keyboard.type

    @property
    def text(self):
        return self.page.locator(".desk:not(.waiting) .answer").text_content()

    def options(self):
        return self.page.locator("[role=option]:visible .name").all_text_contents()

    def search(self, words):
        self.press("/")
        self.page.keyboard.insert_text(words)

    def give(self, code):
        """Code the answer on show, and return its text."""
        text = self.text
        self.search(code)
        self.press("Enter")
        return text

    def sees(self, text):
        self.page.get_by_text(text).locator("visible=true").first.wait_for()

    def saved(self):
        self.page.wait_for_selector("#saved[data-state=Saved]")

    def view(self, name):
        self.page.get_by_role("link", name=name, exact=True).click()


@pytest.fixture
def serve(tmp_path, write_csv):
    """Makes a project of some texts and a code book's columns, and serves it. Returns it and its link."""
    with ExitStack() as stack:

        def start(texts, book=None, columns=None, **options):
            answers, codebook = write_csv("a.csv", text=texts, **columns or {}), book and write_csv("b.csv", **book)
            project = stack.enter_context(Project.create(tmp_path / "p.coding", answers, codebook=codebook, **options))
            listener = running.listen()
            server = running.server(coding_app(project, listener))
            thread = threading.Thread(target=server.run, args=[[listener.socket]])
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return project, link_to(project, listener)

        yield start


@pytest.fixture
def sit(browser, serve):
    """Opens a link under a name, or in another tab of a coder's browser. A script's error fails the test."""
    contexts, faults = [], []

    def open_tab(link, name=None, beside=None):
        contexts.append(beside.page.context if beside else browser.new_context(reduced_motion="reduce"))
        page = contexts[-1].new_page()
        page.set_default_timeout(120_000)  # The first training may have to compile.
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda r: r.url.startswith((link.partition("?")[0], "blob:")) or faults.append(r.url))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(link)
        if name:
            page.get_by_label("Your name").fill(name)
            page.keyboard.press("Enter")
        return Coder(page)

    yield open_tab
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def small(serve):
    """A project of a dozen answers and three codes."""
    texts = [f"{thing} {number}" for number in range(4) for thing in ("late train", "dear ticket", "dirty seat")]
    book = {"code": ["1", "2", "3"], "title": ["Delays", "Fares", "Dirt"], "examples": ["late", "dear", "dirty"]}
    return lambda **options: serve(texts, book, **options)
