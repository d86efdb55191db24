"""Steps in the console, for the tests that drive a browser."""

from playwright.sync_api import expect


def editor(tab, name="notes"):
    return tab("item", kind="skill", place=f".agents/skills/{name}")


def area(page):
    return page.get_by_label("Text of")


def retype(page, old, new):
    area(page).fill(area(page).input_value().replace(old, new))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def save(page):
    press(page, "Save")
    expect(page.locator("#saved")).to_contain_text("Saved")
