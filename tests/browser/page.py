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
    expect(page.locator(".verdict h2")).to_have_text("1 error needs attention")
    expect(page.locator("#attention")).to_be_in_viewport()
    page.locator("#attention summary .what").click()
    expect(page.locator("#attention dl")).to_contain_text("stacks/edge/old.tf")

    sheet = page.locator("#sheet")
    page.locator("#fixed summary").get_by_text(accident[:8]).click()
    expect(sheet.get_by_text("Open on")).to_have_attribute("href", f"https://example.com/o/r/commit/{accident}")
    claim = sheet.locator(".passage", has=page.locator("mark.confirmed", has_text="aws_s3_bucket.logs"))
    expect(claim.locator("aside")).to_contain_text("stacks/store/main.tf")
    sheet.locator(".finding").get_by_text(fix[:8]).click()
    expect(sheet).to_contain_text(f"Fixes {accident[:8]}")
    page.go_back()
    expect(sheet.locator("h2")).to_contain_text("Import the log bucket")
    page.keyboard.press("Escape")
    expect(sheet).to_be_hidden()

    rows = page.locator("#rows .id")
    page.keyboard.press("/")
    page.keyboard.type("BUCKET pre-import")
    expect(rows).to_have_text([accident[:8]])
    page.get_by_text("Clear the filters").click()
    expect(rows).to_have_count(4)
    page.get_by_label("Kind").select_option("skips CI")
    expect(rows).to_have_text([untrue[:8]])
    page.locator(".legend .settled").click()
    expect(rows).to_have_text([accident[:8]])
    page.locator("#areas button").first.click()
    expect(page.get_by_label("Area")).to_have_value("stacks/edge")
    page.locator(".columns button").first.click()
    expect(page.get_by_label("Time", exact=True)).to_have_value("0")

    page.goto(f"{page.url}#{untrue[:8]}")
    page.reload()
    expect(sheet.locator("mark.error")).to_contain_text("stacks/edge/old.tf")


def is_dark(page: Page) -> bool:
    colour: str = page.evaluate("getComputedStyle(document.body).backgroundColor")
    return int(colour.removeprefix("rgb(").split(",")[0]) < 128


def fits_a_phone(page: Page) -> None:
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def media(page: Page) -> None:
    assert not is_dark(page)
    page.emulate_media(color_scheme="dark")
    assert is_dark(page)
    page.locator("#theme").click()
    assert not is_dark(page)
    page.locator("#theme").click()
    page.emulate_media(media="print")
    assert not is_dark(page)
    expect(page.locator("nav")).to_be_hidden()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("#attention dl")).to_be_visible()
    page.emulate_media(media="screen")
    fits_a_phone(page)

    assert page.context.browser
    bare = page.context.browser.new_page(java_script_enabled=False)
    bare.goto(page.url)
    expect(bare.locator("#imports")).to_contain_text("aws_s3_bucket.logs")
    expect(bare.locator("#commits")).to_be_hidden()


def unruly(page: Page) -> None:
    expect(page.locator("#notes")).to_contain_text("</script><img src=x onerror=alert(1)><!-- &")
    for row in page.locator("#rows a").all():
        row.click()
        expect(page.locator("#sheet")).to_be_visible()
        expect(page.locator("img, u, #sheet i, .what b, pre b")).to_have_count(0)
        page.get_by_role("button", name="Close", exact=True).click()
        expect(page.locator("#sheet")).to_be_hidden()
    expect(page.locator("script")).to_have_count(2)
    fits_a_phone(page)


def long(page: Page) -> None:
    expect(page.locator("#found")).to_have_text("5,000 commits")
    assert page.evaluate("[...document.querySelectorAll('main *')].filter(e => e.checkVisibility()).length") < 2000
    page.locator("#further").click()
    expect(page.locator("#rows li")).to_have_count(225)
    page.locator("#filters input").fill("#4999")
    expect(page.locator("#rows .what")).to_contain_text(["change 4999 "])
    last = page.locator("#attention li").last
    expect(last).to_be_hidden()
    page.locator("#attention .more").click()
    expect(last).to_be_visible()


def empty(page: Page) -> None:
    expect(page.locator(".verdict h2")).to_have_text("No commits to audit")


def going_back(page: Page, *_: str) -> None:
    report = page.url
    page.get_by_label("Kind").select_option("import")
    page.goto("about:blank")
    page.go_back()
    expect(page.get_by_label("Kind")).to_have_value("import")
    expect(page.locator("#rows li")).to_have_count(1)

    page.get_by_text("Clear the filters").click()
    for row in page.locator("#rows a").all()[:3]:
        row.click()
        expect(page.locator("#sheet")).to_be_visible()
        page.keyboard.press("Escape")
        expect(page).to_have_url(report)
    page.locator("#rows a").first.click()
    page.go_back()
    expect(page.locator("#sheet")).to_be_hidden()
    page.go_back()
    expect(page).to_have_url("about:blank")


def addresses(page: Page, accident: str, _: str) -> None:
    report, sheet = page.url, page.locator("#sheet")
    expect(page.locator("#imports .id")).to_have_attribute("href", f"#{accident}")
    page.get_by_label("Kind").select_option("import")
    page.locator("#theme").click()
    page.get_by_role("link", name="Issues", exact=True).click()
    page.locator("#imports .id").click()
    page.reload()
    expect(sheet.locator(".bar .id")).to_have_attribute("href", f"#{accident}")
    page.keyboard.press("Escape")
    expect(page).to_have_url(f"{report}#issues")
    expect(page.locator("#rows li")).to_have_count(1)
    assert is_dark(page)

    page.goto(f"{report}#deadbeef")
    expect(sheet).to_contain_text("deadbeef is not in this report")
    page.keyboard.press("Escape")
    expect(page).to_have_url(report)


def filters(page: Page, accident: str, untrue: str) -> None:
    expect(page.locator("#losses")).to_be_in_viewport(ratio=1)
    rows = page.locator("#rows .id")
    page.locator("#footing").get_by_role("button", name="contradicted").click()
    expect(rows.filter(has_text=untrue[:8])).to_have_count(1)
    expect(page.get_by_label("Kind")).to_have_value("contradicted claim")
    # The import is into one stack, and the commit changes only another.
    page.get_by_label("Kind").select_option("import")
    page.get_by_label("Area").select_option("stacks/store")
    expect(rows).to_have_text([accident[:8]])
    page.get_by_label("Area").select_option("stacks/edge")
    expect(rows).to_have_count(0)

    finding = page.locator("#attention details", has_text="Tune the balancer")
    finding.locator(".what").click()
    last = finding.get_by_text("stacks/edge/generated-9.tf", exact=True).first
    expect(last).to_be_hidden()
    finding.get_by_role("button", name="and 22 more").click()
    expect(last).to_be_visible()


def printing(page: Page, *_: str) -> None:
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    for part in ("#verdict", "#ledger"):
        assert not re.search(r"\d+ more", page.locator(part).inner_text())
    expect(page.locator("#verdict").get_by_text("stacks/edge/generated-9.tf", exact=True).last).to_be_visible()
    expect(page.locator("#applies tbody tr").last).to_be_visible()
    assert page.evaluate("[...document.querySelectorAll('#areas code')].every(e => e.scrollWidth <= e.clientWidth)")

    page.emulate_media(media="screen")
    page.locator("#rows a").first.click()
    page.emulate_media(media="print")
    expect(page.locator("#sheet .message")).to_be_visible()
    expect(page.locator("#sheet .listing").get_by_text("generated-9.tf")).to_be_visible()
    expect(page.locator("main")).to_be_hidden()


def keyboard(page: Page, *_: str) -> None:
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    expect(page.locator("#attention summary").first).to_be_focused()

    page.locator(".legend .error").press("Enter")
    page.keyboard.press("Tab")
    expect(page.locator("#clear")).to_be_focused()
    page.keyboard.press("Enter")
    page.locator("#further").press("Enter")
    expect(page.locator("#rows a").nth(25)).to_be_focused()

    page.locator("#applies .more").press("Enter")
    page.keyboard.press("Tab")
    expect(page.locator("#applies tr.extra .id").first).to_be_focused()


def phone(page: Page, *_: str) -> None:
    page.set_viewport_size({"width": 390, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    for link in page.locator("nav a").all():
        expect(link).to_be_in_viewport(ratio=1)
    labels = "[...document.querySelectorAll('.axis span')].filter(e => e.checkVisibility({visibilityProperty: true}))"
    assert page.evaluate(f"{labels}.every(e => e.getBoundingClientRect().left + e.scrollWidth <= 390)")

    table = page.locator("#stacks .scroll")
    table.scroll_into_view_if_needed()
    assert table.evaluate("e => (e.scrollLeft = e.scrollWidth) && e.scrollLeft") > 0
    expect(table.locator("td").first).to_be_in_viewport(ratio=0.99)


SCENARIOS: list[Callable[..., None]] = [
    *(reading, media, unruly, long, empty),
    *(going_back, addresses, filters, printing, keyboard, phone),
]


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
