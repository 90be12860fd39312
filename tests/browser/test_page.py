import os
import re
import subprocess
import sys
from contextlib import contextmanager

import pytest

import unspoken

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)


@contextmanager
def serving(model, key=""):
    command = [sys.executable, "-m", "unspoken", "serve", "--port", "0", "--model", model, "--threads", "1"]
    environment = os.environ | {"UNSPOKEN_API_KEY": key}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
        finally:
            server.kill()


@pytest.fixture(scope="module")
def url(browser, tiny_model):
    with serving(tiny_model) as url:
        yield url


def test_a_typed_text_shows_its_probabilities_and_words_as_text(visit, url, tiny_model):
    text = "😍 there was a snake <img src=x onerror=alert(1)> " + "w" * 80
    expected = unspoken.load(tiny_model).explain(text)
    seen = visit(url, viewport={"width": 360, "height": 800})
    page = seen.page
    page.get_by_label("Try a text").fill(text)
    expect(page.locator("#label")).to_have_text(expected.label)
    assert page.locator("#tokens").text_content() == text
    strongest = page.locator("#tokens mark").nth(expected.tokens.index(expected.strongest()[0]))
    expect(strongest).to_have_css("background-color", re.compile(r", 0\.65\)"))
    shares = sorted(expected.probabilities.items(), key=lambda pair: -pair[1])
    expect(page.locator("#probabilities button")).to_have_text([f"{label}{share:.0%}" for label, share in shares])
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.get_by_title(shares[1][0]).click()
    expect(page.locator("#method")).to_contain_text(shares[1][0])
    page.get_by_label("Try a text").fill("это очень страшно")
    expect(page.locator("#text-status")).to_contain_text("script")
    expect(page.locator("#result")).to_be_hidden()
    assert seen.errors == [] and all(request.startswith(url) for request in seen.requests)


def test_a_dropped_file_comes_back_labelled(visit, url):
    seen = visit(url)
    dropped = seen.page.evaluate_handle("""() => {
        const data = new DataTransfer();
        data.items.add(new File(["id;text\\n007;there was a snake\\n008;my gift today\\n"], "März posts.csv"));
        return data;
    }""")
    with seen.page.expect_download() as download:
        seen.page.dispatch_event("#drop", "drop", {"dataTransfer": dropped})
    assert download.value.suggested_filename.endswith("posts-labelled.csv")
    rows = [re.split("[,;]", line)[:3] for line in download.value.path().read_text().splitlines()[1:]]
    assert rows == [["007", "there was a snake", "fear"], ["008", "my gift today", "joy"]]
    expect(seen.page.locator("#file-status")).to_contain_text("2 rows")
    assert seen.errors == []


def test_an_unclear_file_asks_for_its_column(visit, url, tmp_path):
    (tmp_path / "two.csv").write_text("one,two\nthere was a snake in it,we got a gift there today\n")
    page = visit(url).page
    page.set_input_files("#file", tmp_path / "two.csv")
    expect(page.locator("#file-status")).to_contain_text("'one', 'two'")
    page.get_by_label("Text column").fill("two")
    with page.expect_download() as download:
        page.get_by_text("Label again").click()
    assert "p_joy" in download.value.path().read_text()


def test_the_page_asks_for_the_key(visit, tiny_model):
    with serving(tiny_model, "the-key") as url:
        page = visit(url).page
        page.get_by_label("Try a text").fill("there was a snake")
        page.get_by_label("API key").fill("the-key")
        page.keyboard.press("Enter")
        expect(page.locator("#label")).to_have_text("fear")
