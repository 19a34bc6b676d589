"""Uses a release report in headless Chromium: page.py SCENARIO[,SCENARIO...] FILE [ARGUMENT...].

Every scenario also fails if the page asks for anything but itself, logs an error or opens an alert.
"""

import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright  # type: ignore[import-not-found,unused-ignore]


def reading(page: Page, accident: str, fix: str, untrue: str) -> None:
    expect(page.locator("#verdict h2")).to_contain_text("Exceptions in 1 of 4 changes")
    expect(page.locator("#exceptions")).to_be_in_viewport()
    page.locator("#exceptions").get_by_text("Evidence").click()
    expect(page.locator("#exceptions").get_by_text("files/listed")).to_be_visible()

    sheet = page.locator("#sheet")
    page.locator("#settled").get_by_text(accident[:8]).click()
    expect(sheet.get_by_text("Open on")).to_have_attribute("href", f"https://example.com/o/r/commit/{accident}")
    claim = sheet.locator(".passage", has=page.locator("mark.consistent", has_text="aws_s3_bucket.logs"))
    expect(claim.locator("aside")).to_contain_text("stacks/store/main.tf")
    sheet.locator(".finding").get_by_text(fix[:8]).click()
    expect(sheet).to_contain_text(f"Fixes {accident[:8]}")
    page.go_back()
    expect(sheet.locator("h2")).to_contain_text("Import the log bucket")
    page.keyboard.press("Escape")
    expect(sheet).to_be_hidden()

    page.goto("about:blank")
    page.go_back()
    page.goto(f"{page.url}#{untrue[:8]}")
    page.reload()
    expect(sheet.locator("mark.error")).to_contain_text("stacks/edge/old.tf")
    page.goto(f"{page.url.split('#')[0]}#deadbeef")
    expect(sheet).to_contain_text("deadbeef is not in this report")


def is_dark(page: Page) -> bool:
    colour: str = page.evaluate("getComputedStyle(document.body).backgroundColor")
    return int(colour.removeprefix("rgb(").split(",")[0]) < 128


def phone(page: Page, *_: str) -> None:
    page.set_viewport_size({"width": 360, "height": 740})
    expect(page.locator("#search")).to_be_in_viewport(ratio=1)
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def media(page: Page) -> None:
    assert not is_dark(page)
    page.emulate_media(color_scheme="dark")
    assert is_dark(page)
    page.emulate_media(media="print")
    assert not is_dark(page)

    assert page.context.browser
    bare = page.context.browser.new_page(java_script_enabled=False)
    bare.goto(page.url)
    bare.locator("#ledger .more > summary").click()
    expect(bare.locator("#ledger").get_by_text("aws_s3_bucket.logs")).to_be_visible()


def unruly(page: Page) -> None:
    expect(page.locator("#notes")).to_contain_text("</script><img src=x onerror=alert(1)><!-- &")
    page.locator("#changes .more > summary").click()
    for commit in page.locator("#changes .id").all():
        commit.click()
        expect(page.locator("#sheet")).to_be_visible()
        expect(page.locator("img, u, i, main b, pre b")).to_have_count(0)
        page.get_by_role("button", name="Close", exact=True).click()
        expect(commit).to_be_focused()
    expect(page.locator("script")).to_have_count(2)
    phone(page)


def long(page: Page) -> None:
    expect(page.locator("#changes .count")).to_have_text("5,000 changes")
    assert page.evaluate("[...document.querySelectorAll('main *')].filter(e => e.checkVisibility()).length") < 2000
    page.locator("#search").fill("#4999")
    expect(page.locator("#changes .row:visible")).to_contain_text(["change 4999 "])


def empty(page: Page) -> None:
    expect(page.locator("#verdict h2")).to_have_text("No commits to audit")


def searching(page: Page, accident: str, _: str) -> None:
    changes = page.locator("#changes .row:visible")
    page.keyboard.press("/")
    page.keyboard.type("BUCKET pre-import")
    expect(changes).to_contain_text([accident[:8]])
    expect(changes).to_have_count(1)
    page.locator("#search").fill("generated-29.tf")
    expect(changes).to_contain_text(["Tune the balancer"])

    # A count leads to that many rows.
    page.locator("#search").fill("")
    note = page.locator("#ledger .note").first
    count = re.search(r"\bapply (\d+)", note.inner_text())
    assert count
    note.get_by_role("button", name="apply", exact=True).click()
    expect(page.locator("#ledger .row:visible")).to_have_count(int(count[1]))
    page.locator("#ledger .row:visible").get_by_role("button", name="stacks/store").click()
    expect(page.locator("#ledger .row:visible")).to_contain_text([accident[:8]])

    # An id in a message is a link.
    page.locator("#search").fill("balancer follows")
    changes.locator(".id").click()
    page.locator("#sheet pre a").click()
    expect(page.locator("#sheet h2")).to_contain_text("Import the log bucket")


def going_back(page: Page, *_: str) -> None:
    report, sheet = page.url, page.locator("#sheet")
    page.get_by_role("link", name="All changes").click()
    page.locator("#ledger .more > summary").click()
    commit = page.locator("#ledger .more .id").nth(40)
    close = page.get_by_role("button", name="Close", exact=True)
    ways: list[Callable[[], object]] = [page.go_back, close.click, lambda: page.keyboard.press("Escape")]
    for leave in ways:
        commit.scroll_into_view_if_needed()
        place = commit.bounding_box()
        commit.click()
        expect(sheet).to_be_visible()
        leave()
        expect(sheet).to_be_hidden()
        expect(page).to_have_url(f"{report}#changes")
        page.wait_for_timeout(200)
        expect(commit).to_be_focused()
        assert commit.bounding_box() == place

    badge = page.locator("#ledger .more .badge").nth(40)
    badge.scroll_into_view_if_needed()
    place = badge.bounding_box()
    badge.click()
    expect(page.locator("#verdict")).to_be_hidden()
    page.reload()
    expect(page.locator("#search")).to_have_value(re.compile("^is:"))
    page.go_back()
    expect(page.locator("#search")).to_have_value("")
    expect(badge).to_be_focused()
    expect(badge).to_be_in_viewport()

    page.go_back()
    expect(page.locator("#verdict")).to_be_in_viewport()
    page.go_back()
    expect(page).to_have_url("about:blank")


def printing(page: Page, *_: str) -> None:
    page.locator("#search").fill("balancer")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.evaluate("[...document.querySelectorAll('.row, .detail, #verdict')].every(e => e.checkVisibility())")
    cut = re.search(r".*(\d+ more\b(?!;)|Show the rest).*", "\n".join(page.locator("section").all_inner_texts()))
    assert not cut, cut[0]
    expect(page.locator("#exceptions").get_by_text("stacks/edge/generated-9.tf", exact=True)).to_be_visible()
    parts = ("#changes .row", "#signature", "#notes")
    tops = [page.locator(part).last.evaluate("e => e.getBoundingClientRect().top") for part in parts]
    assert tops == sorted(tops)

    page.emulate_media(media="screen")
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    page.locator("#exceptions .id:visible").first.click()
    page.emulate_media(media="print")
    expect(page.locator("#sheet .listing").get_by_text("generated-9.tf")).to_be_visible()
    expect(page.locator("main")).to_be_hidden()


SCENARIOS: list[Callable[..., None]] = [reading, phone, media, unruly, long, empty, searching, going_back, printing]


def main(names: str, file: str, *arguments: str) -> None:
    address = Path(file).resolve().as_uri()
    complaints: list[str] = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name in names.split(","):
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.on("request", lambda it: None if it.url.startswith(address) else complaints.append(it.url))
            page.on("console", lambda message: complaints.append(message.text))
            page.on("pageerror", lambda error: complaints.append(str(error)))
            page.on("dialog", lambda dialog: complaints.append(dialog.message))
            page.goto(address)
            next(scenario for scenario in SCENARIOS if scenario.__name__ == name)(page, *arguments)
            page.close()
    assert not complaints, complaints


if __name__ == "__main__":
    main(*sys.argv[1:])
