import pytest

from ascendbench.corpus.catalogue import task_ids

pytestmark = pytest.mark.slow

NORM, SILU, GATHER = "L1_12_rms_norm", "L2_04_silu_and_mul", "L1_05_gather_block_tables"
PAGES = ["index.html", f"tasks/{NORM}.html", f"tasks/{SILU}.html"]


def listed(page):
    return page.locator("#matrix tbody tr:not([hidden]) a").all_text_contents()


def test_the_leaderboard_ranks_only_like_runs_that_were_re_run(visit, markup):
    timed, untimed = visit("index.html").locator(".board").all()
    rows = [text.split() for text in timed.locator("tbody").first.locator("tr").all_inner_texts()]
    assert [row[:2] for row in rows] == [["1", "fast"], ["2", "slow"], ["–", "slow"]]
    assert [("self-reported" in row, "partial" in row) for row in rows] == [(0, 0), (0, 1), (1, 0)]
    # Its only times are a GPU's.
    assert markup in untimed.inner_text() and "geomean" not in untimed.inner_text()


def test_the_matrix_filters(visit):
    page = visit("index.html")
    assert listed(page) == task_ids()
    page.get_by_label("Outcome").select_option("passed")
    assert listed(page) == [GATHER, NORM, SILU]
    page.get_by_label("Level", exact=True).select_option("1")
    assert listed(page) == [GATHER, NORM]
    page.get_by_label("Category").select_option("normalization")
    page.get_by_label("Filter by name").fill("NORM rms")
    assert listed(page) == [NORM]
    page.get_by_label("Filter by name").fill("no such kernel")
    assert page.locator("output").inner_text() == "No task matches"


def test_the_matrix_sorts_and_leads_to_a_contract(visit):
    page = visit("index.html")
    page.get_by_role("button", name="fast").click()
    assert listed(page)[:3] == [SILU, NORM, GATHER]
    page.get_by_role("button", name="fast").click()
    assert listed(page)[-3:] == [GATHER, NORM, SILU]
    page.get_by_role("button", name="Task").click()
    assert listed(page) == task_ids()
    page.get_by_role("link", name=NORM).click()
    assert "Scale each row to a root mean square of one" in page.locator(".contract").inner_text()


def test_survival_is_shown(visit):
    page = visit("index.html")
    assert page.locator("#survival + p").inner_text().startswith("1 of 2 upstream kernels")
    assert page.locator("#survival ~ .scroll tr").nth(3).inner_text().split() == ["All", *"1/2", *"00100"]


def test_a_finding_stands_under_its_line(visit, markup):
    page = visit(f"tasks/{NORM}.html")
    assert page.locator(".faulty:visible").inner_text() == f"x = 1  # {markup}"
    assert page.locator("[data-n='3'] + .beside:visible").inner_text() == f"error: out of bounds {markup}"
    assert page.get_by_text("solution.py:99: past the end").is_visible()


def test_a_measured_port_shows_its_roofline_buffers_and_shortlist(visit):
    port = visit(f"tasks/{NORM}.html").locator(".port").nth(1)
    text = port.inner_text()
    assert all(part in text for part in ("efficiency 0.354", "high variance", "48.0 of 192 KiB", "123.4"))
    faster, slower = (circle.bounding_box()["y"] for circle in port.locator(".plot circle").all())
    assert faster < slower


def test_gpu_times_are_labelled_and_get_no_roofline(visit):
    port = visit(f"tasks/{SILU}.html").locator(".port").last
    assert "GPU proxy, not scored" in port.inner_text() and "7.00" in port.inner_text()
    assert port.locator(".plot").count() == 0 and "efficiency" not in port.inner_text()


@pytest.mark.parametrize("name", PAGES)
def test_pages_escape_text_fit_a_phone_and_follow_dark_mode(visit, name, markup):
    page = visit(name)
    page.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = true))")
    assert page.locator("#unescaped, img").count() == 0 and markup in page.inner_text("main")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(17, 20, 24)"
