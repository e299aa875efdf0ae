"""The page in a real browser, used as a reader would use it."""

import html
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from support import CASES, QUICK, build, stored_maps, write_csv

from separatrix import load

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")

CLASSES = ["</script><b>", "해지 고객", "续费客户", "ग्राहक", "ลูกค้า", "می‌ماند", "$x$ <!--end-->"]
PRICE, SPEED = (
    f"How satisfied are you with the {what} of our service, all in all, over the last twelve months?"
    for what in ("price", "speed")
)
KIND = "<img src=x onerror=alert(1)>"
DESKTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}
A4_WIDTH = 688  # CSS pixels between the margins


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    """Seven classes on a ring, with names in many scripts; a tenth of the rows is drawn."""
    root, rng, y = tmp_path_factory.mktemp("odd"), np.random.default_rng(0), np.arange(2100) % 7
    ring = np.array([np.cos(y * np.pi / 3.5), np.sin(y * np.pi / 3.5)])
    price, speed = (1e6 * (ring + rng.normal(0, 0.19, ring.shape))).round(2)
    columns = {PRICE: price, SPEED: speed, KIND: rng.choice(["a  b", "$5"], len(y))}
    chosen = {
        "data.path": write_csv(root / "t.csv", columns | {"label": np.take(CLASSES, y)}),
        "boundary.resolution": 101,
        "boundary.surface": "plane",
        "report.max_points": 210,
        "report.row_values": True,
    }
    build(root, QUICK | chosen)
    return root


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    """300 rows in 25 places."""
    root = tmp_path_factory.mktemp("survey")
    build(root, QUICK | {"data.path": CASES / "survey.csv", "data.label": "renewed"})
    return root


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )


@pytest.fixture
def visit(browser):
    """Opens a workspace's page. Any error, dialog or request for another file fails the test."""
    contexts, problems = [], []

    def open_page(root, **options):
        contexts.append(browser.new_context(**DESKTOP | options))
        page = contexts[-1].new_page()
        page.goto("about:blank")
        for event in ("console", "pageerror", "dialog"):
            page.on(event, problems.append)
        address = (root / "reports/report.html").as_uri()
        page.on("request", lambda r: r.url.startswith(("data:", address)) or problems.append(r))
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems


def crosses(page, figure):
    """Where the marks on wrong rows are really drawn, in the window."""
    page.locator(f"#{figure}").scroll_into_view_if_needed()
    return page.evaluate(
        """(figure) => {
          const isCross = (line) => {
            const shape = document.querySelector(line.style.markerStart.slice(5, -2) + " path");
            return /^(M[^A-Z]+L[^A-Z]+){2}$/.test(shape.getAttribute("d"));
          };
          const line = [...document.querySelectorAll(`#${figure} polyline[clip-path]`)].find(isCross);
          const onScreen = (p) => new DOMPoint(p.x, p.y).matrixTransform(line.getScreenCTM());
          return [...line.points].map(onScreen).map(({ x, y }) => [x, y]);
        }""",
        figure,
    )


def shown_row(page):
    return int(re.match(r"Row (\d+)", page.inner_text("#facts"))[1])


def wrong_rows(root, model=None):
    """Numbers in the file, by the saved model and not by the page."""
    table = pd.read_csv(root / "t.csv")
    test = np.load(root / "data/prepared/table.npz")["test/row"]
    rows = table.iloc[test - 1]
    predicted = load(root).predict(rows.drop(columns="label"), model).prediction
    return set(test[predicted.to_numpy() != rows.label.to_numpy()].tolist())


def on_screen(page, selector):
    return page.evaluate(
        """(selector) => {
          const [box, view] = [document.querySelector(selector).getBoundingClientRect(), visualViewport];
          const [left, top] = [box.left - view.offsetLeft, box.top - view.offsetTop];
          const [right, bottom] = [view.width - left - box.width, view.height - top - box.height];
          return box.width > 0 && Math.min(left, top, right, bottom) > -1;
        }""",
        selector,
    )


def test_the_first_screen_holds_every_answer_and_its_picture(visit, survey):
    page = visit(survey)
    assert on_screen(page, "#overview") and on_screen(page, ".answer:last-of-type")


def test_a_click_beside_a_cross_opens_a_wrong_row(visit, odd):
    page, wrong = visit(odd), wrong_rows(odd, "svm")
    places = crosses(page, "map_svm")
    assert len(places) == len(wrong) >= 5
    for x, y in places:
        page.mouse.click(x + 4, y - 3)
        assert shown_row(page) in wrong
        page.keyboard.press("Escape")


def test_pointing_at_a_row_shows_its_values_as_in_the_file(visit, odd):
    page = visit(odd)
    page.mouse.move(*crosses(page, "slice_svm")[0])
    row, facts = (
        pd.read_csv(odd / "t.csv", dtype=str).iloc[shown_row(page) - 1],
        page.inner_text("#facts"),
    )
    assert all(
        f"{name}: {value.removesuffix('.0')}\n" in facts + "\n" for name, value in row.items()
    )
    assert facts.count(" predicts ") == 3


def test_every_wrong_row_is_listed_and_leads_to_the_map(visit, odd):
    page = visit(odd)
    page.evaluate("document.getElementById('wrong-rows').open = true")
    links = page.locator("#wrong-rows a")
    assert set(map(int, links.all_inner_texts())) == wrong_rows(odd)
    links.last.click()
    assert shown_row(page) == int(links.last.inner_text())
    assert on_screen(page, "#ring") and on_screen(page, "#tip")


def test_the_keyboard_reaches_every_row_and_a_screen_reader_hears_it(visit, survey):
    page = visit(survey)
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.id") == "overview"
    page.keyboard.press("ArrowRight")
    assert "wrong" in page.text_content("#spoken")
    heard = page.evaluate(
        """() => Array.from({ length: 300 }, () => {
          document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
          return document.getElementById("spoken").textContent.split(" ")[1];
        })"""
    )
    assert sorted(map(int, heard)) == list(range(1, 301))
    assert page.locator(":is(button, input, figure[id]):not([aria-label])").count() == 0


def test_rows_in_one_place_are_counted_and_each_can_be_opened(visit, survey):
    page, table = visit(survey), pd.read_csv(CASES / "survey.csv")
    cells = table.groupby(["service_rating", "price_rating"])
    written = page.locator("#map_svm text[text-anchor=start]").all_text_contents()
    assert sorted(int(text) for text in written if text.isdigit()) == sorted(cells.size())

    page.mouse.click(*crosses(page, "map_svm")[0])
    pile = set(cells.get_group(tuple(table.iloc[shown_row(page) - 1, :2])).index + 1)
    opened = set()
    for _ in pile:
        opened.add(shown_row(page))
        page.get_by_label("Next row").click()
    assert opened == pile


def test_on_a_phone_a_zoomed_tap_keeps_its_details_on_screen(visit, odd):
    page = visit(odd, **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    x, y = crosses(page, "map_svm")[0]
    pinch = {"x": x, "y": y, "scaleFactor": 3, "relativeSpeed": 4000, "gestureSourceType": "mouse"}
    page.context.new_cdp_session(page).send("Input.synthesizePinchGesture", pinch)
    assert page.evaluate("visualViewport.scale") > 2
    left, top = page.evaluate("[visualViewport.offsetLeft, visualViewport.offsetTop]")
    page.touchscreen.tap(x - left, y - top)
    page.wait_for_selector("#tip.pinned", timeout=10_000)
    assert shown_row(page) in wrong_rows(odd, "svm")
    assert on_screen(page, "#tip") and on_screen(page, "#ring")


@pytest.mark.parametrize("size", [(375, 667), (667, 375)])
def test_on_a_phone_a_film_and_its_slider_are_on_screen_together(visit, survey, size):
    page = visit(survey, **PHONE | {"viewport": dict(zip(("width", "height"), size, strict=True))})
    page.locator(".film").last.evaluate("(film) => film.scrollIntoView()")
    assert on_screen(page, ".film:last-child .screen") and on_screen(page, ".film:last-child input")


def test_the_replay_plays_from_the_untrained_start_to_the_end(visit, survey):
    page, frames = visit(survey), stored_maps(survey).replay["mlp"]
    page.clock.install()
    film = page.locator(".film").last
    last = film.locator("img:visible").get_attribute("src")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    film.get_by_role("button").click()
    assert film.inner_text().endswith("step 0") and "Pause" in film.inner_text()
    assert film.locator("img:visible").get_attribute("src") != last
    page.clock.run_for(20_000)
    assert film.inner_text().endswith(f"step {frames[-1].step:,}") and "Play" in film.inner_text()


def test_names_are_text_in_the_figures_and_are_told_apart(visit, odd):
    page = visit(odd)

    def texts(figure):
        found = page.locator(f"#{figure} text").all_text_contents()
        return [text.strip("\u2068\u2069") for text in found]

    # Once in the legend, and once at least on its region.
    assert all(texts("map_svm").count(name) >= 2 for name in CLASSES)
    assert all(
        sum(word in text for text in texts("importance")) == 1 for word in ("price", "speed")
    )
    assert all(name in page.inner_text("main") for name in [*CLASSES, KIND, PRICE])
    assert "\u2068می‌ماند\u2069" in page.inner_text("main")


def test_on_a4_nothing_is_cut_off_or_folded_away(visit, odd):
    page = visit(odd, viewport={"width": A4_WIDTH, "height": 1000}, java_script_enabled=False)
    page.emulate_media(media="print")
    boxes = [each.bounding_box() for each in page.locator("table, figure[id]").all()]
    assert all(box["height"] > 0 and box["x"] + box["width"] <= A4_WIDTH + 1 for box in boxes)
    assert page.locator("details table").last.is_visible()


def test_dark_mode_without_scripts_is_readable(visit, odd):
    page = visit(odd, color_scheme="dark", java_script_enabled=False)

    def lightness(selector, part):
        colour = page.locator(selector).first.evaluate(f"(e) => getComputedStyle(e).{part}")
        return np.mean([*map(int, re.findall(r"\d+", colour))])

    assert lightness("html", "backgroundColor") < 50
    assert lightness("p", "color") > 150 and lightness("#map_svm text", "color") > 150
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
    assert page.locator(".film img:visible").count() == 2
    assert page.locator("button:visible, input:visible").count() == 0


def test_in_a_notebooks_frame_a_link_stays_within_the_page(browser, survey):
    page = browser.new_page(**DESKTOP)
    content = html.escape((survey / "reports/report.html").read_text())
    page.set_content(f'<iframe sandbox="allow-scripts" srcdoc="{content}" width=900 height=600>')
    frame = page.frame_locator("iframe")
    frame.locator("#wrong-rows").evaluate("(list) => (list.open = true)")
    frame.locator("#wrong-rows a").first.click()
    assert frame.locator("#facts").inner_text().startswith("Row ")
    page.close()
