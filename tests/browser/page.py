"""Uses a release report in headless Chromium: page.py SCENARIO FILE [ARGUMENT...].

Every scenario also fails if the page asks for anything but itself, logs an error or opens an alert.
"""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright  # type: ignore[import-not-found,unused-ignore]


def reading(page: Page, accident: str, mend: str, untrue: str) -> None:
    expect(page.locator(".verdict h2")).to_have_text("1 error needs attention")
    expect(page.locator("#attention")).to_be_in_viewport()
    page.locator("#attention summary .what").click()
    expect(page.locator("#attention dl")).to_contain_text("stacks/edge/old.tf")

    sheet = page.locator("#sheet")
    page.locator("#mended summary").get_by_text(accident[:8]).click()
    expect(sheet.get_by_text("Open on")).to_have_attribute("href", f"https://example.com/o/r/commit/{accident}")
    claim = sheet.locator(".passage", has=page.locator("mark.confirmed", has_text="aws_s3_bucket.logs"))
    expect(claim.locator("aside")).to_contain_text("stacks/store/main.tf")
    sheet.locator(".finding").get_by_text(mend[:8]).click()
    expect(sheet).to_contain_text(f"Mends {accident[:8]}")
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


SCENARIOS: list[Callable[..., None]] = [reading, media, unruly, long, empty]


def main(name: str, file: str, *arguments: str) -> None:
    scenario = next(scenario for scenario in SCENARIOS if scenario.__name__ == name)
    address = Path(file).resolve().as_uri()
    complaints: list[str] = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.on("request", lambda request: None if request.url.startswith(address) else complaints.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("dialog", lambda dialog: complaints.append(dialog.message))
        page.goto(address)
        scenario(page, *arguments)
    assert not complaints, complaints


if __name__ == "__main__":
    main(*sys.argv[1:])
