import pytest
from browser import open_browser
from reader import Reader


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    with open_browser(request.param) as opened:
        yield opened


@pytest.fixture(scope="session")
def reports(tmp_path_factory):
    """Each is made once, by the words of its command."""
    return tmp_path_factory.mktemp("reports"), {}


@pytest.fixture
def report(topomgr, reports):
    folder, made = reports

    def make(words):
        if words not in made:
            topomgr("report", "-o", folder / f"{len(made)}.html", *words.split())
            made[words] = folder / f"{len(made)}.html"
        return made[words]

    return make


@pytest.fixture
def read(browser, report):
    """Opens a report. Afterwards, it must have logged nothing and asked for nothing else."""
    opened = set()
    browser.complaints.clear()
    browser.requests.clear()

    def open_report(words, **window):
        page = report(words) if isinstance(words, str) else words
        opened.add(page.as_uri())
        return Reader(browser, page, **window)

    yield open_report
    browser.run("() => null")
    assert browser.complaints == []
    assert {url for url in browser.requests if not url.startswith("data:")} <= opened
