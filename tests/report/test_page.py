"""The pages, in a real browser."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect, sync_playwright

from lab.history.journal import sealed
from tests.plugins.tiny import copy_of_tiny
from tests.postmortem.incidents import Log, crashed
from tests.support import faultlab, faultlab_json

pytestmark = pytest.mark.slow

HOSTILE = "</script><img src=//127.0.0.1:1/x onerror=alert(1)>\x1b[2J\ud800 | `x` <!--"


@pytest.fixture(scope="module")
def browser(need):
    need("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def opened(browser):
    """Fails the test if a page complains, or asks for anything but itself."""
    trouble, page = [], browser.new_page(viewport={"width": 1400, "height": 900})
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", trouble.append)
    page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))

    def opened(file, fragment=""):
        page.goto((file if isinstance(file, str) else file.as_uri()) + fragment)
        return page

    yield opened
    page.close()
    assert trouble == []


@pytest.fixture(scope="module")
def d2(play):
    played = play("crash/approved-action")
    assert str(played.folder.page.name) in faultlab("check", played.folder.path).stdout
    return played


def test_the_story_is_highlighted_and_each_link_leads_to_its_record(opened, d2):
    page = opened(d2.folder.page)
    expect(page.locator("#heads button")).to_contain_text(["client", "server", "provider", "effects"])
    expect(page.locator(".band.fault")).to_have_count(1)
    page.get_by_role("link", name="happened twice").click()
    expect(page.locator(".row.evidence .what")).to_contain_text(["calls", "approve", "EFFECT", "kill", "send", "again"])
    for link in page.locator("#violations small a").all():
        link.click()
        expect(page.locator(".row.current.evidence")).to_have_attribute("data-seq", link.inner_text())
        expect(page.locator(".row.current")).to_be_in_viewport()


def test_raw_records_filter_zoom_keys_and_theme(opened, d2):
    page = opened(d2.folder.page)
    page.locator(".row", has_text="kill server").first.click()
    assert json.loads(page.locator("#raw pre").inner_text())["record"]["fault"] == "kill"
    page.keyboard.press("n")
    expect(page.locator("#raw pre")).to_contain_text("What happened?")
    page.keyboard.press("Escape")
    tall = page.locator(".row").first.bounding_box()["height"]
    page.keyboard.press("-")
    assert page.locator(".row").first.bounding_box()["height"] < tall
    page.keyboard.press("/")
    page.keyboard.type("deploy happens")
    expect(page.locator(".row", has_text="deploy happens")).to_have_count(2)
    expect(page.locator(".row:not(.evidence)")).to_have_count(0)
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.get_by_text("Light or dark").click()
    expect(page.locator("body")).not_to_have_css("background-color", "rgb(255, 255, 255)")


def test_a_page_opens_with_its_story_and_shows_a_prompt_as_messages(opened, d2):
    page = opened(d2.folder.page)
    expect(page.locator("#story dd")).to_contain_text(["Killed after", "'deploy' happened twice", "next prompt"])
    expect(page.locator("#violations li", has_text="happened twice")).to_contain_text("In the outside world")
    page.locator(".row", has_text="request 2 from main").click()
    expect(page.locator("#prompt li:not(.new)")).to_have_text(["userShip it"])
    expect(page.locator("#prompt .new", has_text="What happened?")).to_contain_text("user (new)")


def test_search_looks_inside_records_and_never_hides_evidence(opened, d2):
    page = opened(d2.folder.page)
    evidence = page.locator(".row.evidence").count()
    for words, found in (('"tools"', "from main"), ("provider:", "answered 200")):
        page.fill("#filter", words)
        expect(page.locator(".row:not(.evidence)", has_text=found).first).to_be_visible()
    page.locator("#heads button", has_text="provider").click()
    page.fill("#filter", "no such words")
    expect(page.locator(".row.evidence")).to_have_count(evidence)


def test_a_link_keeps_its_violation_and_zooming_keeps_the_selection_in_view(opened, d2):
    page = opened(d2.folder.page)
    page.locator("#violations li").nth(1).locator("small a").last.click()
    address = page.evaluate("location.href")
    page.goto("about:blank")
    expect(opened(address).locator("#violations li.chosen")).to_have_attribute("data-violation", "1")
    page.select_option("#detail", "all")
    for key in ("End", "-", "-", "-", "-", "+", "+", "+", "+", "+"):
        page.locator("#scroller").press(key)
        expect(page.locator(".row.current")).to_be_in_viewport()


def test_each_piece_of_evidence_has_a_row(opened, play):
    folder = play("lease/deposed-approval").folder
    faultlab("report", folder.path)
    page = opened(folder.page)
    page.select_option("#detail", "evidence")
    for link in page.locator("#violations small a").all():
        link.click()
        expect(page.locator(".row.current.evidence")).to_have_attribute("data-seq", link.inner_text())


def test_a_cell_of_the_table_says_what_its_journals_hold_and_reads_on_a_phone(opened, tmp_path):
    project, agents = copy_of_tiny(tmp_path), "adapter.py=rerun-after-crash,adapter.py=healthy"
    suite = ("portable/kill-in-command", "portable/failing-command")
    runs = faultlab_json("compare", *suite, "--adapters", agents, "--out", "table", cwd=project)[1]["runs"]
    effects = [Path(run["dir"], "journal.jsonl").read_text().count('"effect_happened"') for run in runs]
    assert effects == [2, 1, 2, 1]
    page = opened(project / "table/matrix.html")
    page.set_viewport_size({"width": 375, "height": 667})
    cells = page.locator("[data-guarantee=acts-once]")
    expect(cells).to_contain_text(["The tool ran twice after a kill.", "a model in doubt called again."])
    expect(cells).to_contain_text(["1 of 2 schedules", "2 schedules"])
    assert page.evaluate("[...document.querySelectorAll('html, .wide')].every(each => each.scrollWidth <= 375)")
    cells.first.locator("a").click()
    after_a_kill = page.locator(".fault", has_text="After a kill").locator("li")
    expect(after_a_kill.locator(".badge")).to_have_text(["broken", "held"])
    after_a_kill.first.locator("a").click()
    expect(page.locator("#story")).to_contain_text("happened twice")
    expect(page.locator("h1")).to_contain_text(runs[effects.index(2)]["id"])


def test_a_lost_answer_is_open_ended(opened, play):
    folder = play("network/lost-answer").folder
    faultlab("report", folder.path)
    expect(opened(folder.page).locator(".bar.unknown.open")).to_have_count(1)


def test_a_conflict_shows_its_operations(opened, play):
    """No steps race here, so the conflict is always the same send and read."""
    folder = play(
        """
        servers: {a: {env: {OH_LEASE_TTL_SECONDS: 2}}, b: {}}
        steps:
          - queue: To the old owner
          - freeze: a
          - start: b
          - {queue: To the new owner, server: b}
          - thaw: a
          - {history: , server: a}
        """
    ).folder
    faultlab("report", folder.path)
    page = opened(folder.page)
    page.get_by_text("served by a deposed owner").click()
    expect(page.locator(".row.current.evidence")).to_have_count(1)
    page.select_option("#detail", "evidence")
    expect(page.locator(".row.evidence .what")).to_contain_text(["[b] queue 'To the new owner'", "[a] history"])


def test_text_from_a_history_stays_text_everywhere(opened, tmp_path):
    log = crashed(HOSTILE, HOSTILE).say("user", "Again")
    for _ in range(9):
        log.turn(HOSTILE[:55], "same")
    store = ("--store", tmp_path / "store")
    said = faultlab("import", log.save(tmp_path / "<b>c"), "--keep-text", *store, "--junit", tmp_path / "j.xml").stdout
    [run] = (tmp_path / "store/runs").iterdir()
    said += faultlab("show", *store).stdout + faultlab("sql", "SELECT text FROM events", *store).stdout
    assert "</script>" in said and "\x1b" not in said
    assert ElementTree.parse(tmp_path / "j.xml").getroot().get("failures") == "1"
    markdown = (run / "postmortem.md").read_text()
    assert r"\</script\>\<img" in markdown and "\x1b" not in markdown
    page = opened(run / "report.html")
    expect(page.locator(".row", has_text="</script><img").first).to_be_visible()
    expect(page.locator("img")).to_have_count(0)
    faultlab("report", *store, "--html", tmp_path / "index.html")
    expect(opened(tmp_path / "index.html").locator("tbody th").first).to_contain_text("import/<b>c")


def test_fifty_thousand_records_are_drawn_a_screenful_at_a_time(opened, tmp_path):
    log = Log().say("user", "Go")
    for number in range(25_000):
        log.turn(f"step {number}", f"result {number}")
    (tmp_path / "long.json").write_text(json.dumps(log.events))
    [run] = faultlab_json("import", tmp_path / "long.json", "--keep-text", "--store", tmp_path / "store")[1]["runs"]
    faultlab("report", run["dir"], "--html", tmp_path / "page.html")
    page = opened(tmp_path / "page.html", "#r40001")
    expect(page.locator(".row.current")).to_be_in_viewport()
    assert page.locator(".row").count() < 100
    page.keyboard.press("End")
    expect(page.locator(".row.current")).to_contain_text("result 24999")
    page.fill("#filter", "step 12345")
    expect(page.locator(".row")).to_have_count(1)


def test_the_index_has_a_matrix_for_contracts_sweeps_and_providers(opened, d2, tmp_path):
    names = ("crash/approved-action", "s with restart at effect/deploy/after", "providers/gemini/crlf")
    for number, name in enumerate(names):
        copy = shutil.copytree(
            d2.folder.path, tmp_path / f"runs/{number}", ignore=shutil.ignore_patterns("result.json")
        )
        first, rest = d2.folder.journal.read_text().split("\n", 1)
        renamed = first.replace(names[0], name).rpartition(',"crc"')[0] + "}"
        (copy / "journal.jsonl").write_bytes(sealed(f"{renamed}\n".encode()) + rest.encode())
    faultlab("report", "--store", tmp_path, "--html", tmp_path / "index.html")
    page = opened(tmp_path / "index.html")
    headings = ["Scenario by contract", "Sweep of s on openhands 1.58.2", "Providers on openhands 1.58.2", "All runs"]
    expect(page.locator("h2")).to_have_text(headings)
    page.locator("th a").first.click()
    expect(page.locator("h1")).to_contain_text(names[0])
    page.click("#back")
    page.get_by_role("region", name=headings[1]).get_by_text("known").click()
    expect(page.locator("h1")).to_contain_text(names[1])


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The address of a report whose store is gone. Two of its six runs fail, and one is blocked."""
    project, site = copy_of_tiny(tmp_path_factory.mktemp("project")), tmp_path_factory.mktemp("site")
    (project / "stuck.yaml").write_text("conversations: {main: {replies: [{text: Hi, hold: never}]}}\nsteps: [settle]")
    both = ("schedules/deploy.yaml", "schedules/crash-in-command.yaml")
    faultlab("run", *both, "--target", "rerun-after-crash", "--repeat", "2", cwd=project)
    faultlab("run", both[0], "stuck.yaml", cwd=project)
    assert faultlab("report", "--out", "report", cwd=project).returncode == 0
    shutil.move(project / "report", site / "moved #1")
    shutil.rmtree(project)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/moved%20%231/"
        server.shutdown()


def test_a_report_that_was_moved_and_is_served_has_every_run_and_no_dead_link(opened, served):
    links = set(opened(served).eval_on_selector_all("a", "links => links.map(link => link.href)"))
    assert len(links) == 6 and all(link.startswith(served) for link in links)
    for link in links:
        page = opened(link)
        expect(page.locator(".row").first).to_be_visible()
        assert all(each.get_attribute("href").startswith("#") for each in page.locator("a:not(#back)").all())
        assert page.eval_on_selector("#back", "link => link.href") == f"{served}index.html"


def test_the_index_tells_new_from_blocked_and_names_the_agent(opened, served):
    rows = opened(served).get_by_role("region", name="All runs").locator("tbody tr")
    expect(rows.filter(has_text="stuck.yaml on tiny").locator(".badge")).to_have_text("blocked")
    expect(rows.filter(has_text="crash-in-command.yaml on tiny").locator(".badge")).to_have_text(["fail"] * 2)


def test_the_index_is_filtered_and_followed_by_keyboard(opened, served):
    page = opened(served)
    shown = page.get_by_role("region", name="All runs").locator("tbody tr:visible")
    page.keyboard.press("Tab")
    for count in (6, 3):
        expect(shown).to_have_count(count)
        page.keyboard.press("ArrowRight")
    expect(shown).to_have_count(2)
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_contain_text("crash-in-command")


def test_selecting_a_record_gives_an_address_that_opens_at_it(opened, d2):
    page = opened(d2.folder.page)
    page.locator(".row", has_text="kill server").first.click()
    page.keyboard.press("ArrowDown")
    seq, address = page.locator(".row.current").get_attribute("data-seq"), page.evaluate("location.href")
    assert address.endswith(f"#r{seq}")
    page.goto("about:blank")
    expect(opened(address).locator(".row.current")).to_have_attribute("data-seq", seq)
    expect(page.locator(".row.current")).to_be_in_viewport()


def test_in_a_narrow_window_nothing_is_beyond_its_edge(opened, served, d2):
    opened(served).set_viewport_size({"width": 375, "height": 667})
    for address in (served, d2.folder.page):
        page = opened(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.keyboard.press("Enter")
    expect(page.locator("#raw")).to_be_in_viewport(ratio=0.99)
    page.keyboard.press("n")
    expect(page.locator(".row.current .what")).to_be_in_viewport(ratio=0.9)
    assert page.evaluate("document.getElementById('scroller').scrollWidth") <= 375
