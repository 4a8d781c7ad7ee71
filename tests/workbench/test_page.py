import json
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from judge.cli.main import main
from judge.files import verdict_json
from judge.stats import compare, pages
from judge.stats.leaderboard import build
from tests.report import samples
from tests.stats.test_leaderboard import contest
from tests.support.scorecards import card, judged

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


def upload(page, label, content, name="file"):
    buffer = content if isinstance(content, bytes) else content.encode()
    page.get_by_label(label).set_input_files({"name": name, "mimeType": "text/plain", "buffer": buffer})


def submit(page, form, text):
    section = page.locator(f"#{form}")
    section.locator("textarea").fill(text)
    section.locator(".primary").click()
    return section


def open_verdict(page, text, name="verdict.json"):
    page.get_by_role("link", name="Verdict").click()
    upload(page, "Open a verdict", text, name)
    return page.locator("#rank")


def expect_refusal(section, message):
    expect(section.get_by_role("alert")).to_contain_text(message)
    expect(section.locator(".result")).to_be_hidden()


def column(page, heading):
    return page.locator(f'td[data-heading="{heading}"]')


def cut_off(page):
    """The text of whatever runs out of its own box or off the screen."""
    return page.locator("td, p, pre, h3, figcaption, .chart span").evaluate_all(
        """nodes => nodes.filter(node => node.scrollWidth > node.clientWidth + 1
            || node.getBoundingClientRect().right > document.documentElement.clientWidth).map(node => node.innerText)"""
    )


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
    expect(page.locator(".copied")).to_have_text(["", "Copied."])
    assert page.evaluate("navigator.clipboard.readText()").startswith("scoring: topsis\nweights:\n  correctness: 0\n")

    page.get_by_role("button", name="Copy the command").click()
    expect(page.locator(".copied").first).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()").startswith("judge rank file --scoring topsis")

    page.get_by_role("button", name="Restore").click()
    expect(first).to_contain_text("#102")


def test_a_column_of_flags_is_not_compared_with_an_agent(page):
    rows = "x,pass,success,no\ny,pass,failure,yes\nz,fail,success,no"
    section = submit(page, "compare", f"task,Claude,Codex,reviewed\n{rows}")
    expect_refusal(section, "name them with “Choose columns”.")
    submit(page, "compare", "task,Claude,Codex,reviewed\n" + rows.replace("success", "1").replace("failure", "1"))
    expect_refusal(section, "Claude, Codex and reviewed")
    page.get_by_label("Heading of A").fill("Claude")
    page.get_by_label("Heading of B").fill("Codex")
    section.locator(".primary").click()
    expect(section.locator(".summary")).to_contain_text("Codex is ahead of Claude by 33.3 points")
    expect(section.locator("figcaption")).to_contain_text("The lead of Claude over Codex")


def test_systems_in_rows_and_a_mistyped_first_row_are_refused(page):
    expect_refusal(submit(page, "compare", "A: pass, pass, pass\nB: fail, fail, fail"), "each task a line")
    expect_refusal(submit(page, "compare", "login,pas,fial\nsort,pass,fail\nmerge,1,1"), "found login, pas and fial")


def test_a_huge_file_is_refused_and_a_long_one_is_read_without_entering_the_box(page):
    section = page.locator("#compare")
    upload(page, "Or open a file of outcomes", "task,a,b\n" + "".join(f"t{at},1,0\n" for at in range(600_000)))
    expect_refusal(section, "The data has more lines than the limit")
    expect(section.locator("textarea")).to_have_value("")
    page.evaluate("navigator.clipboard.writeText('a,b\\n' + 'pass,fail\\n'.repeat(20000))")
    section.locator("textarea").press("Control+V")
    expect(section.locator(".summary")).to_contain_text("Of 20,000 tasks")
    expect(section.locator("textarea")).to_have_value("")
    expect(submit(page, "compare", "a,b\n1,0").locator(".summary")).to_contain_text("Of 1 task")


def test_the_chart_and_the_sentence_round_alike(page):
    section = submit(page, "compare", "a,b\n" + "1,1\n" * 6 + "1,0\n" * 7 + "0,1\n" + "0,0\n" * 2)
    expect(section.locator(".summary")).to_contain_text("interval +6.2 to")
    expect(section.locator("line.bound + text").first).to_have_text("+6.2")


def test_messages_use_the_names_on_the_screen(page):
    page.get_by_label("Attempts (k)").fill("5")
    expect_refusal(submit(page, "pass-at-k", "samples,correct\n4,1"), "Line 2: Attempts (k) is 5")
    page.get_by_label("Confidence").fill("95")
    expect_refusal(submit(page, "compare", "a,b\n1,0"), "Confidence: It should be less than 1")


def test_totals_are_refused(page):
    for tasks, name in enumerate(("Sum", "Overall", ""), 2):
        text = "task,samples,correct\n" + "x,10,3\n" * tasks + f"{name},{10 * tasks},{3 * tasks}"
        expect_refusal(submit(page, "pass-at-k", text), f"Line {tasks + 2} sums up")


def test_a_task_named_mean_counts(page):
    section = submit(page, "pass-at-k", "task,level,samples,correct\nx,average,10,3\nmean,easy,10,9\ny,hard,10,0")
    expect(section.locator(".summary")).to_contain_text("pass@1 = 0.4")


def test_a_file_from_excel_is_told_which_format_to_save_as(page):
    for name, content in {"r.csv": "a,b,x\n1,0,é".encode("cp1252"), "r.xlsx": b"PK\x03\x04\x14\0\x9c\xff"}.items():
        upload(page, "Or open a file of outcomes", content, name)
        advice = "In Excel, use Save As and choose the format CSV UTF-8"
        expect_refusal(page.locator("#compare"), f"{name} is not UTF-8 text. {advice}")


def test_an_interval_that_leaves_out_zero_beside_could_be_luck_is_explained(page):
    section = submit(page, "compare", "a,b\n" + "1,0\n" * 11 + "0,1\n" * 3 + "1,1\n" * 20 + "0,0\n" * 16)
    expect(section.locator(".summary p").first).to_contain_text("could be luck")
    expect(section.locator(".summary p").nth(1)).to_contain_text("The interval leaves out 0, but")
    expect(section.locator(".summary p").nth(1)).to_contain_text("(p = 0.057, against a limit of 0.05)")


def test_a_result_goes_or_is_marked_when_its_input_changes(page):
    section = submit(page, "compare", "a,b\n1,0")
    expect(section.locator(".result")).to_be_visible()
    page.get_by_label("Seed").fill("1")
    expect(section.locator(".state")).to_contain_text("out of date")
    upload(page, "Or open a file of outcomes", "", "empty.csv")
    expect_refusal(section, "empty.csv is empty")
    expect(section.locator("textarea")).to_have_value("a,b\n1,0")


def test_a_slow_reply_is_announced_and_never_shown_for_another_file(page, saved_verdict):
    section = open_verdict(page, saved_verdict)
    expect(section.locator(".result")).to_be_visible()
    held = []
    page.route("**/api/rank", lambda route: held.append(route))
    with page.expect_request("**/api/rank"):
        page.get_by_role("slider", name="Security").press("End")
    expect(section.locator(".state")).to_contain_text("out of date")
    upload(page, "Open a verdict", b"\xff", "other.json")
    expect_refusal(section, "other.json is not UTF-8")
    with page.expect_event("requestfinished"):
        held[0].continue_()
    page.evaluate("new Promise(done => setTimeout(done, 100))")
    expect_refusal(section, "other.json is not UTF-8")
    expect(section.locator(".controls")).to_be_hidden()


def test_the_copied_settings_lead_to_the_same_winner_in_the_terminal(
    page, saved_verdict, tmp_path, monkeypatch, capsys
):
    section = open_verdict(page, saved_verdict, "Ann's verdict.json")
    page.get_by_role("spinbutton", name="Readability").fill("500")
    expect(column(page, "Candidate").first).to_have_text("#101")
    monkeypatch.chdir(tmp_path)
    Path("Ann's verdict.json").write_text(saved_verdict)
    Path(".github").mkdir()
    Path(".github/agent-pr-judge.yml").write_text(section.locator(".settings").input_value())
    main(["rank", "Ann's verdict.json"])
    for command in (capsys.readouterr().err.splitlines()[-1], section.locator(".command").inner_text()):
        main([*shlex.split(command)[1:], "--json"])
        assert json.loads(capsys.readouterr().out)["recommended"] == "#101"


def test_a_verdict_shows_its_title_overrides_and_warnings(page):
    section = open_verdict(page, verdict_json(replace(samples.everything(), problem="`parse` misreads `` `h ``")))
    expect(section.locator("h3")).to_have_text("parse misreads `h")
    for text in ("Warning: test_clock is flaky", "security for #101 from 2.5 to 5.0: a false alarm", "waived the gate"):
        expect(section.locator(".cautions")).to_contain_text(text)
    expect(section.locator("td:has(mark)")).to_have_text("5.0 overridden, was 2.5")


def test_a_headline_that_points_to_a_question_has_it_below(page):
    section = open_verdict(page, verdict_json(samples.everything()))
    expect(section.locator(".summary")).to_contain_text("Your answer decides which to merge")
    expect(section.locator(".cautions p").first).to_contain_text("What should parse('-5m') give?")
    expect(section.locator(".cautions p").first).to_contain_text("300 (#101): /judge answer 0c1d2k kpt")


def test_a_failing_best_bet_is_marked_and_the_first_row_is_not(page):
    failing = card("#2", (2, 5, 5, 5, 5), "failing", if_repaired=4.7, summary="Breaks `test_zero`")
    section = open_verdict(page, verdict_json(judged(card("#1", (3, 4, 4, 4, 4)), failing)))
    expect(section.locator(".best")).to_contain_text("The best bet once it is repaired")
    expect(section.locator(".note").first).to_contain_text("Not recommended: once repaired, #2 would come first")
    expect(section.locator(".summary p")).to_have_count(2)


def test_any_weight_can_be_typed_and_no_slider_is_at_its_end(page, saved_verdict):
    section = open_verdict(page, saved_verdict)
    boxes = page.get_by_role("spinbutton")
    expect(boxes).to_have_count(5)
    for weights in ([1] * 5, [120, 20, 15, 15, 12.5]):
        for box, weight in zip(boxes.all(), weights, strict=True):
            box.fill(str(weight))
        expect(section.locator(".command")).to_contain_text(f"edge_cases={weights[3]},security={weights[4]}")
        assert page.get_by_role("slider").evaluate_all("all => all.every(s => 0 < +s.value && +s.value < +s.max)")
    boxes.first.fill("")
    expect_refusal(section, "Correctness needs a weight")


def test_the_table_explains_the_order(page):
    open_verdict(page, verdict_json(judged(card("#1", (5, 4, 4, 4, 4)), card("#2", (3, 4.5, 4.5, 4.5, 4.5)))))
    page.get_by_label("Method").select_option("copeland")
    expect(column(page, "Copeland")).to_have_text(["1", "-1"])
    expect(column(page, "Candidate")).to_have_text(["#2", "#1"])
    cards = card("#1", [3] * 5, behaviour=("x", "y")), card("#2", [5] * 5, behaviour=("x",))
    section = open_verdict(page, verdict_json(judged(*cards)))
    expect(section.locator(".note")).to_have_text([re.compile("Stays below #1 under any settings")])


def show_leaderboard(page, first="codex"):
    orders = [(first, "claude", "x", "y")] * 22 + [("claude", "x", "y", first)] * 6 + [("x", "claude", "y", first)] * 6
    page.goto("about:blank")
    page.set_content(pages.render_html(build([contest(n, *order) for n, order in enumerate(orders)], {})))


def test_the_leaderboard_admits_that_ratings_and_wins_disagree(page):
    show_leaderboard(page)
    expect(page.locator("strong")).to_have_text(
        "Ratings and wins disagree: claude has the highest rating, "
        "but codex won more contests (22 of 34, against 6 of 34)."
    )


def test_nothing_is_cut_off_at_any_width(page):
    long = "an_agent_with_a_very_long_name" * 3
    text = verdict_json(replace(samples.everything(), problem=long)).replace("#101", long)

    def check():
        expect(page.locator("table").first).to_contain_text(long)
        for width in (1280, 1220, 900, 740, 390, 360):
            page.set_viewport_size({"width": width, "height": 740})
            assert not cut_off(page), width

    open_verdict(page, text)
    check()
    show_leaderboard(page, long)
    check()


def test_what_is_not_a_verdict_gets_a_plain_sentence(page):
    for name, text, cause in [
        ("list.json", "[1, 2]", "it holds a list"),
        ("receipt.json", '{"schema_version": 1, "method": "pass@k", "n": 3}', "it holds no ranking"),
        ("null.json", "null", "it holds no ranking"),
    ]:
        expect_refusal(open_verdict(page, text, name), f"{name} is not a verdict: {cause}")


def test_the_example_leaves_pasted_data_alone(page):
    section = page.locator("#compare")
    section.locator("textarea").fill("a,b\n1,0")
    section.get_by_role("button", name="Use an example").click()
    expect(section.get_by_role("alert")).to_contain_text("Empty the box")
    expect(section.locator("textarea")).to_have_value("a,b\n1,0")
