import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from judge.stats import compare

pytestmark = pytest.mark.browser

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
MARKUP = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert path, "These tests need `chromium` on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def page(browser, workbench):
    """At a phone's width. No test may end with a script error, a sideways scroll or a request to another host."""
    context = browser.new_context(
        viewport={"width": 360, "height": 740}, permissions=["clipboard-read", "clipboard-write"]
    )
    page = context.new_page()
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
    page.goto(workbench)
    yield page
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert not page.locator("img").count()
    assert not errors
    assert all(url.removeprefix("blob:").startswith(workbench) for url in requests)
    context.close()


def tab_to(page, target):
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.evaluate("node => node === document.activeElement"):
            return
    pytest.fail(f"The keyboard does not reach {target}")


def upload(page, label, text):
    page.get_by_label(label).set_input_files({"name": "file", "mimeType": "text/plain", "buffer": text.encode()})


def test_outcomes_by_keyboard_alone(page):
    section = page.locator("#compare")
    tab_to(page, section.locator("textarea"))
    page.keyboard.insert_text(f"{MARKUP},other\n" + "pass,fail\n" * 14 + "fail,pass\n" * 2)
    tab_to(page, page.get_by_role("button", name="Compare"))
    page.keyboard.press("Enter")
    expect(section.locator(".summary")).to_contain_text(f"{MARKUP} is ahead of other by 75.0 points")
    assert section.locator("rect.inside").count() > 3
    assert section.locator("line.bound").count() == 2
    tab_to(page, section.get_by_role("link", name="Download the receipt"))
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    receipt = json.loads(Path(download.value.path()).read_text())
    expected = compare([True] * 14 + [False] * 2, [False] * 14 + [True] * 2)
    assert (receipt["digest"], receipt["ci_low"]) == (expected.digest, expected.ci_low)

    upload(page, "Or open a file of outcomes", f"a,b\n1,{MARKUP}")
    expect(section.get_by_role("alert")).to_contain_text(f"Line 2, column b is {MARKUP}")
    expect(section.locator(".result")).to_be_hidden()


def test_the_examples_and_the_pass_at_k_curve(page):
    for button in page.get_by_role("button", name="Use an example").all():
        button.click()
    expect(page.locator("svg")).to_have_count(2)
    page.get_by_label("Attempts (k)").fill("2")
    upload(page, "Or open a file of tasks", "\ufeffsamples;correct\r\n4;1\r\n")
    expect(page.locator("#pass-at-k .summary")).to_contain_text("pass@2 = 0.5")
    assert len(page.locator("polyline").get_attribute("points").split()) == 4


def test_weights_and_methods_change_the_ranking(page, saved_verdict):
    tab_to(page, page.get_by_role("link", name="Verdict"))
    page.keyboard.press("Enter")
    upload(page, "Open a verdict", "not JSON")
    expect(page.get_by_role("alert")).to_contain_text("not JSON")
    upload(page, "Open a verdict", saved_verdict.replace("#101", MARKUP))
    first = page.locator("tbody tr").first
    expect(first).to_contain_text("#102")

    for weight in ("Correctness", "Edge cases"):
        tab_to(page, page.get_by_role("slider", name=weight))
        page.keyboard.press("Home")
    expect(first).to_contain_text(f"1 (was 2){MARKUP}")
    page.get_by_label("Method").select_option("topsis")
    expect(page.locator("#rank .summary")).to_contain_text("TOPSIS")
    page.get_by_role("button", name="Copy the settings").click()
    expect(page.locator("span[role=status]")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()").startswith("scoring: topsis\nweights:\n  correctness: 0\n")

    page.get_by_role("button", name="Restore").click()
    expect(first).to_contain_text("#102")
