"""The page as a reviewer uses it, and the macros as LaTeX reads them."""

import shutil
import subprocess

import pandas as pd
import pytest
from PIL import Image, PngImagePlugin

from overparam.reporting.headlines import headlines
from overparam.review.agreement import Agreement
from overparam.review.macros import macros
from overparam.review.page import PAPERS, Section, write_page
from overparam.store.frames import read_frame
from pages import shown
from plotted import recorded
from project import ROOT

CHAPTERS = {"volterra_fig_2": "Volterra", "table_6_2": "Chapter 6", "theory_rates": "Chapter 2"}


@pytest.fixture(scope="module")
def claims():
    return read_frame(ROOT / "figures/reference/claims.parquet")


def write(folder, claims, chapters, agreement=None):
    sections = []
    for name, chapter in chapters.items():
        (note := PngImagePlugin.PngInfo()).add_text("Description", "A note.")
        Image.new("RGB", (1400, 100)).save(folder / f"{name}.png", pnginfo=note)
        sections.append(Section(name, name, chapter, recorded(name), None, "x.parquet", "rerun"))
    rows = claims[claims["exhibit"].isin(chapters)]
    write_page(rows, sections, folder, headlines(claims), agreement, recorded=False)
    return (folder / "index.html").as_uri()


@pytest.fixture(scope="module")
def address(claims, tmp_path_factory):
    return write(tmp_path_factory.mktemp("page"), claims, CHAPTERS)


@pytest.fixture
def page(browser, address):
    page = browser.new_page(viewport={"width": 390, "height": 700}, offline=True)
    page.goto(address)
    yield page
    page.close()


def test_the_page_opens_with_the_findings_and_has_its_chapters_in_order(page):
    first_screen = page.inner_text("#opening").partition("Key results")[0]
    assert "Difan Zou" in first_screen and "Cheng, Lee and Paquette" in first_screen
    assert "Reproduced: Table 6.2" in first_screen and "post hoc" not in first_screen.lower()
    summary = page.locator("#summary").bounding_box()
    assert summary["y"] + summary["height"] < 700
    assert page.locator("h2").all_inner_texts() == [
        *("Key results", "All claims", "Chapter 2", "Chapter 6", "The Volterra paper")
    ]


def test_a_key_result_links_to_its_numbers(page):
    page.click('#key-results [href="#6.2-tests-adam"]')
    page.wait_for_selector('[id="6.2-tests-adam"] dl')


def test_a_row_shows_what_its_verdict_rests_on_without_a_click(page):
    text = page.inner_text("#V2-cifar summary")
    assert "stand-in data" in text
    assert "Post hoc: We first judged" in text
    assert "stand-in" not in page.inner_text("#V2-mnist summary")
    assert page.inner_text("#V2-mnist .badge").split() == ["≈", "comparison"]


def test_one_click_lists_the_reproduced_claims_that_a_choice_flips(page, claims):
    page.click('#kinds [value="flipped"]')
    rows = claims[claims["exhibit"].isin(CHAPTERS) & claims["counted"]]
    flipped = rows[(rows["verdict"] == "reproduced") & (rows["choices_flipping"] != "")]
    assert shown(page) == set(flipped["claim"]) >= {"T2.2.9-logarithmic"}


def test_the_menus_and_the_rows_follow_the_address(page, address):
    everything = shown(page)
    page.select_option("#chapter", "Chapter 2")
    chapter = shown(page)
    page.click('#kinds [value="comparison"]')
    page.reload()
    assert shown(page) == {"T2.2.9-truncation"}
    page.go_back()
    page.wait_for_selector('[id="T2.2.9-polynomial"]')
    assert (shown(page), page.input_value("#chapter")) == (chapter, "Chapter 2")
    page.goto("about:blank")
    page.go_back()
    assert (shown(page), page.input_value("#chapter")) == (chapter, "Chapter 2")
    page.goto(f"{address}?chapter=Chapter+2#V2-mnist")  # A link to a row that the filter hides.
    assert (shown(page), page.input_value("#chapter")) == (everything, "")


@pytest.mark.parametrize("by_click", [False, True])
def test_the_first_row_of_a_filtered_list_is_in_view(page, address, by_click):
    if by_click:
        page.click('#counts [value="inconclusive"]')
    else:
        page.goto(f"{address}?show=inconclusive")
    row = page.locator(".claim:visible").first
    assert row.get_attribute("data-verdict") == "inconclusive"
    assert 0 <= row.bounding_box()["y"] < 650
    assert not page.is_visible("#key-results")


def test_an_alarm_stays_in_view_under_a_filter_and_a_reversed_row_says_why(
    browser, claims, tmp_path
):
    reversed_ = {"verdict": "not reproduced", "agrees": False, "explained_by": "code"}
    page, colours = browser.new_page(viewport={"width": 390, "height": 700}, offline=True), set()
    for kind in ("all-clear", "alarm"):
        agreement = Agreement(kind, "The conclusion.", "", {})
        address = write(tmp_path, claims.assign(**reversed_), CHAPTERS, agreement)
        page.goto(f"{address}?show=not+reproduced")
        page.evaluate("scrollTo(0, 900)")
        assert 0 <= page.locator("#agreement").bounding_box()["y"] < 100
        colours.add(page.eval_on_selector("#agreement", "p => getComputedStyle(p).backgroundColor"))
    assert len(colours) == 2
    assert "code differs from the record's" in page.inner_text('[id="6.2-tests-adam"] summary')


def test_a_key_result_shows_this_runs_number_and_a_claim_its_conditions(page):
    assert "Measured here: test error, 0.873" in page.inner_text("#key-results")
    page.click('[id="T2.2.6-tight"] .badge')
    assert "N ≥ 500" in page.inner_text('[id="T2.2.6-tight"] .conditions')


def test_the_counts_follow_the_chapter(page):
    for chapter, count in (("Chapter 6", 4), ("Volterra", 0)):
        page.select_option("#chapter", chapter)
        assert page.inner_text('#counts [value="reproduced"] .count') == str(count)


def test_an_empty_list_says_so_and_offers_all_rows(page):
    everything = shown(page)
    assert not page.is_visible("#nothing")
    page.select_option("#chapter", "Chapter 2")
    page.click('#counts [value="not tested"]')
    assert not shown(page)
    page.click("#nothing button")
    assert shown(page) == everything


def test_a_claims_place_links_to_its_paper_under_a_filter(page):
    page.click('#counts [value="reproduced"]')
    page.click('[id="6.2-tests-adam"] .badge')
    link = page.locator('[id="6.2-tests-adam"] .place')
    assert (link.inner_text(), link.is_visible()) == ("Table 6.2", True)
    assert link.get_attribute("href") == PAPERS["Chapter"]
    assert page.get_attribute("#V2-mnist .place", "href") == PAPERS["Volterra"]


def test_a_pressed_button_shows_its_focus(page):
    button = page.locator('#counts [value="reproduced"]')
    outline = "button => getComputedStyle(button).outlineStyle"
    button.press("Enter")
    assert (button.get_attribute("aria-pressed"), button.evaluate(outline)) == ("true", "solid")
    page.keyboard.press("Tab")
    assert button.evaluate(outline) == "none"


def test_a_figure_can_be_enlarged_without_widening_the_page(page):
    page.click("#table_6_2 h3")
    page.click("#table_6_2 .enlarge")
    assert page.locator("#table_6_2 img").bounding_box()["width"] > 800
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_csv_has_the_parquets_numbers(page):
    page.click("#theory_rates h3")
    with page.expect_download() as started:
        page.click("#theory_rates .csv")
    assert started.value.suggested_filename == "theory_rates.csv"
    columns = ["case", "steps", "risk", "slower_risk", "run_key"]
    pd.testing.assert_frame_equal(
        pd.read_csv(started.value.path())[columns],
        recorded("theory_rates")[columns],
        check_dtype=False,
        rtol=1e-7,
        atol=0,
    )


@pytest.mark.parametrize("chapter", ["Your study", "Chapter 6"])
def test_a_users_claims_have_their_own_heading_and_count(browser, claims, tmp_path, chapter):
    page = browser.new_page(offline=True)
    page.goto(write(tmp_path, claims.assign(by_user=True), {"table_6_2": chapter}))
    assert page.locator("#your-claims .claim").count() == page.locator(".claim").count() == 4
    assert "4 reproduced" in page.inner_text("#your-claims")
    assert page.locator("#counts", has_text="4 reproduced").count() == 0


def test_latex_warns_of_the_value_of_an_untested_claim(claims, tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not on PATH")
    rows = claims.set_index("claim", drop=False).loc[["6.2-tests-adam", "6.2-tests-gd"]]
    rows.loc["6.2-tests-gd", ["verdict", "value", "low", "high"]] = ["not tested", *[None] * 3]
    (tmp_path / "claims.tex").write_text(macros(rows))
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\input{claims}\begin{document}\tableofcontents"
        r"\section{\claimvalue{6.2-tests-gd}}\claimvalue{6.2-tests-adam}\end{document}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "paper.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert "Warning: Claim 6.2-tests-gd was not tested" in log
    assert "6.2-tests-adam" not in log
