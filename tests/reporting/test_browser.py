import pytest

from ascendbench.corpus.suites import suite

pytestmark = pytest.mark.slow

NORM, SILU, GATHER = "L1_12_rms_norm", "L2_04_silu_and_mul", "L1_05_gather_block_tables"
BMM = "L2_20_bmm"
PAGES = ["index.html", f"tasks/{NORM}.html", f"tasks/{SILU}.html"]


def listed(page):
    return page.locator("#matrix tbody tr:not([hidden]) a").all_text_contents()


def test_the_leaderboard_ranks_only_like_runs_that_were_re_run(visit, markup):
    timed, untimed, _ = visit("index.html").locator(".board").all()
    rows = [text.split() for text in timed.locator("tbody").first.locator("tr").all_inner_texts()]
    assert [row[:2] for row in rows] == [["1", "fast"], ["2", "slow"], ["–", "slow"]]
    assert [("self-reported" in row, "partial" in row) for row in rows] == [(0, 0), (0, 1), (1, 0)]
    # Its only times are a GPU's.
    assert markup in untimed.inner_text() and "geomean" not in untimed.inner_text()


def test_the_matrix_filters(visit):
    page = visit("index.html")
    assert listed(page) == suite("core").tasks
    page.get_by_label("Outcome").select_option("passed")
    assert listed(page) == [GATHER, NORM, SILU]
    page.get_by_label("Level", exact=True).select_option("1")
    assert listed(page) == [GATHER, NORM]
    page.get_by_label("Category", exact=True).select_option("normalization")
    page.get_by_label("Search").fill("NORM rms")
    assert listed(page) == [NORM]
    page.get_by_label("Search").fill("no such kernel")
    assert page.locator("output").inner_text() == "No task matches"


def test_the_matrix_sorts_and_leads_to_a_contract(visit):
    page = visit("index.html")
    page.get_by_role("button", name="fast", exact=True).click()
    assert listed(page)[:3] == [SILU, NORM, GATHER]
    page.get_by_role("button", name="fast", exact=True).click()
    assert listed(page)[-3:] == [GATHER, NORM, SILU]
    page.get_by_role("button", name="Task").click()
    assert listed(page) == suite("core").tasks
    page.get_by_role("link", name=NORM).click()
    assert "Scale each row to a root mean square of one" in page.locator(".contract").inner_text()


def test_survival_is_shown(visit):
    page = visit("index.html")
    assert page.locator("#survival + p").inner_text().startswith("1 of 2 upstream kernels")
    assert page.locator("#survival ~ .scroll tr").nth(3).inner_text().split() == ["All", *"1/2", *"00100"]


def test_survival_is_shown_for_each_release(visit):
    rows = visit("index.html").locator("#releases + .scroll tr")
    assert rows.nth(1).inner_text().split() == ["3.2.0", *"1/2", *"001000"]
    assert rows.nth(4).inner_text().split() == ["3.6", "(emulated)", *"2/2", *"000000"]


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


def row_of(page, task):
    return page.locator("#matrix tbody tr").filter(has_text=task)


def test_a_cell_gives_every_samples_cause(visit):
    cell = row_of(visit("index.html"), BMM).locator("[data-outcome=rejected]")
    assert cell.inner_text().split("\n") == [
        "rejected",
        "0 of 3 samples pass",
        "race (2)",
        "compile error (1)",
    ]


def test_predictions_have_labelled_columns_of_their_own(visit):
    page = visit("index.html")
    names = [" ".join(text.split()) for text in page.locator("#matrix thead th").all_inner_texts()]
    cells = dict(zip(names, row_of(page, NORM).locator("th, td").all_inner_texts(), strict=True))
    assert (cells["fast Predicted efficiency"], cells["upstream Predicted efficiency"]) == ("0.400", "0.250")
    assert "slow Predicted efficiency" not in cells and "0.400" not in cells["fast"]
    assert "0.400\nmedian, not ranked" in page.locator(".board").first.inner_text()


def test_a_port_shows_its_prediction_and_its_heat(visit):
    part = visit(f"tasks/{NORM}.html").locator(".prediction")
    assert "predicted, not measured" in part.inner_text() and "efficiency is 0.250" in part.inner_text()
    cells = part.locator("tbody tr").inner_text().split()
    assert cells[:6] == ["case_0", "0.400", "250.0", "100.0", "mte2", "1.1"]
    assert part.locator("[data-n='3'] .heat").inner_text() == "60.0% mte2"
    hot, cold = (
        part.locator(f"[data-n='{n}']").evaluate("e => getComputedStyle(e).backgroundColor") for n in "32"
    )
    assert hot != cold


def test_column_names_stay_in_view(visit):
    page = visit("index.html")
    page.locator("#matrix tbody tr").nth(80).scroll_into_view_if_needed()
    page.locator("#matrix").evaluate("table => table.parentElement.scrollIntoView()")
    assert 0 <= page.locator("#matrix thead th").first.bounding_box()["y"] < 100
    assert page.locator("#matrix tbody tr").first.bounding_box()["y"] < 0


@pytest.mark.parametrize(
    ("name", "headings"),
    [
        ("index.html?submission=fast", ["Correct", "Capped geomean", "fast"]),
        (f"tasks/{NORM}.html", ["Efficiency", "Median µs", "Predicted efficiency", "Predicted µs", "UB"]),
    ],
)
def test_the_useful_columns_start_on_a_phones_screen(visit, name, headings):
    page = visit(name)
    page.set_viewport_size({"width": 360, "height": 700})
    for heading in headings:
        cells = page.get_by_role("columnheader", name=heading, exact=True).all()
        assert cells and all(
            box["x"] + box["width"] <= 360 for box in (cell.bounding_box() for cell in cells)
        ), heading


def test_the_address_keeps_filters_and_sorting(visit):
    page = visit("index.html")
    page.get_by_label("Outcome").select_option("passed")
    page.get_by_label("Search").fill("vllm")
    for _ in range(2):
        page.get_by_role("button", name="fast", exact=True).click()
    shown, address = listed(page), page.url
    assert len(shown) > 1 and shown[0] == GATHER
    page.reload()
    assert listed(page) == shown
    page.get_by_role("link", name=NORM).click()
    page.go_back()
    assert listed(page) == shown and page.get_by_label("Search").input_value() == "vllm"
    assert listed(visit("index.html")) == suite("core").tasks
    assert listed(visit(address.rpartition("/")[2])) == shown


def test_an_address_from_another_report_shows_everything(visit):
    assert (
        listed(visit("index.html?submission=gone&sort=outcome:gone&order=up&level=9")) == suite("core").tasks
    )


def test_search_knows_categories_and_causes(visit):
    page = visit("index.html")
    page.get_by_label("Search").fill("compile error")
    assert listed(page) == [BMM]
    page.get_by_label("Search").fill("normalization")
    found = listed(page)
    page.get_by_label("Search").fill("")
    page.get_by_label("Category", exact=True).select_option("normalization")
    assert NORM in listed(page) and set(listed(page)) <= set(found)


def test_the_outcome_filter_can_be_aimed_at_one_submission(visit, markup):
    page = visit("index.html")
    page.get_by_label("Outcome").select_option("passed")
    for name, tasks in (("slow", [NORM, SILU]), (markup, [SILU])):
        page.get_by_label("Submission").select_option(name)
        assert listed(page) == tasks


def test_survivals_counts_lead_to_their_tasks(visit):
    page = visit("index.html")
    for position, task in enumerate([NORM, SILU]):
        page.locator("#survival ~ .scroll tr").nth(3).get_by_role("link").nth(position).click()
        page.wait_for_load_state()
        assert listed(page) == [task]


def test_errors_come_first_and_messages_are_typeset(visit):
    port = visit(f"tasks/{NORM}.html").locator(".port").last
    text = port.inner_text()
    assert text.index("error: out of bounds") < text.index("error: elsewhere") < text.index("warning: slow")
    assert port.locator(".beside.warning:visible code").all_inner_texts() == ["x", "BLOCK=64, EVEN=True"]


@pytest.mark.parametrize(
    ("name", "word", "meaning"),
    [
        (f"tasks/{NORM}.html", "UB", "unified buffer"),
        (f"tasks/{NORM}.html", "mte2", "loads from global memory"),
        ("index.html", "pass@1", "one of k samples"),
    ],
)
def test_terms_lead_to_their_meaning(visit, name, word, meaning):
    page = visit(name)
    page.get_by_role("link", name=word, exact=True).first.click()
    assert meaning in page.locator(":target + dd").inner_text()


def test_every_ranking_says_what_it_is_ranked_by(visit):
    timed, untimed, _ = visit("index.html").locator(".board").all_inner_texts()
    assert "Ranked by capped geomean, then by the number of tasks" in timed
    assert "Ranked by the number of tasks" in untimed
    assert "Ranked by predicted time, from the built-in" in visit(f"tasks/{NORM}.html").inner_text("main")


def test_stale_and_inconclusive_results_say_so(visit):
    page = visit("index.html")
    stale = [board.get_by_text("stale", exact=True).count() for board in page.locator(".board").all()]
    assert stale == [0, 0, 1]
    assert row_of(page, GATHER).locator(".outcome").all_inner_texts() == ["passed", "inconclusive"]
    assert "says nothing against the port" in visit(f"tasks/{GATHER}.html").locator(".port").last.inner_text()
