import csv
from pathlib import Path

import pytest

from unspoken.reporting import write_report

MARKUP = "</script><img src=missing.png onerror=alert(1)> <b>bold</b> %{x} &amp;"


@pytest.fixture(scope="module")
def address(browser, tiny_model, tiny_rows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    with (folder / "posts.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [
            (f"{MARKUP} {text} {'😡 #tag' * (n % 2)}", label, ("<i>shop</i>", "web")[n % 2], f"2026-03-0{n % 4 + 1}")
            for n, (text, label) in enumerate(zip(*tiny_rows, strict=True))
        ]
        csv.writer(file).writerows([("text", "label", "place", "day"), *rows])
    write_report(folder / "posts.csv", folder / "report.html", models=tiny_model, by="place", time="day")
    return (folder / "report.html").as_uri()


def test_the_page_works_offline_and_keeps_text_as_text(visit, address):
    seen = visit(address, viewport={"width": 390, "height": 800})
    page = seen.page
    assert page.locator(".plot.js-plotly-plot").count() == page.locator(".plot").count() > 5
    assert page.locator("#by .ytick").first.text_content() == "<i>shop</i> · 140"

    cell = page.locator(".matrix button:enabled").last
    cell.click()
    assert page.locator("aside h3").text_content().startswith(cell.get_attribute("aria-label"))
    assert page.locator("aside li").first.text_content().startswith(MARKUP)

    page.locator(".space").scroll_into_view_if_needed()
    page.locator(".space canvas").first.wait_for()
    page.select_option("[name=view]", "01")
    page.select_option("[name=highlight]", label="With emoji")
    page.locator(".space .scatterlayer .point").last.hover(force=True)
    assert "<b>bold</b>" in page.locator(".space .hovertext").text_content()

    with page.expect_download() as download:
        page.click("[download='scores.csv']")
    assert Path(download.value.path()).read_text(encoding="utf-8-sig").startswith("Label,Rows,Precision")

    page.click("#theme")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(15, 18, 24)"
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator("img").count() == 0
    assert (seen.errors, seen.requests) == ([], [address])

    assert page.evaluate("address => fetch(address).then(() => 'sent', () => 'refused')", "data:,") == "refused"
    assert "Content Security Policy" in seen.errors[0]
