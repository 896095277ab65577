"""Steps in a real browser. A console error or a request to another host fails the test."""

from contextlib import contextmanager

from playwright.sync_api import expect

PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def watched(browser, workbench):
    trouble = []

    def check(request):
        if not request.url.removeprefix("blob:").startswith(
            workbench.origin + "/"
        ) or request.headers.get("referer"):
            trouble.append(request.url)

    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on(
            "console",
            lambda message: message.type in ("error", "warning") and trouble.append(message.text),
        )
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", check)
        page.goto(workbench.address)
        yield page
        assert context.cookies() == []
    assert trouble == []


def press(within, name):
    within.get_by_role("button", name=name, exact=isinstance(name, str)).click()


def go(page, step):
    page.locator("nav").get_by_text(step, exact=True).click()
    expect(page).to_have_title(f"{step} · owlnets")


def says(page, kind, text):
    expect(page.locator(f"#notices .{kind}")).to_contain_text(text)


def build(page):
    press(page, "Build the network")
    expect(page.locator("#network-summary")).to_be_visible()
    return page.locator("#network-summary").inner_text()


def predict(page):
    go(page, "Predict")
    page.select_option("#method", "l3")
    press(page, "Predict")
    expect(page.locator("#accuracy")).to_contain_text("test")
    expect(page.locator("#job")).to_have_count(0)
    return page.locator(".proposal")


def downloaded(page, button):
    with page.expect_download() as download:
        page.locator(f'[data-download="{button}"]').first.click()
    return download.value.path().read_bytes()


def upload(page, field, name, content):
    page.set_input_files(field, {"name": name, "mimeType": "", "buffer": content})
