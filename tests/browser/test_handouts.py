import io
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from glmref.book import printer

pytestmark = pytest.mark.browser

FLAGSHIP = "cards/foundations/observed-hessian.html"
QUESTION, ANSWER = "Which term of", "The names are crossed"


def text_of(*pages):
    return " ".join(" ".join(page.extract_text() for page in pages).split())


def pdf(folder, *arguments):
    """Run the command in a process of its own, since this one already drives a browser."""
    command = [sys.executable, "-m", "glmref", "pdf", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_solutions_are_printed_only_when_asked_for(page):
    def printed():
        return text_of(*PdfReader(io.BytesIO(page.pdf())).pages[-4:])

    page.goto(FLAGSHIP)
    page.get_by_text("Solution", exact=True).first.click()
    text = printed()
    assert QUESTION in text
    assert ANSWER not in text
    assert "Solution" not in text

    page.get_by_text("Solution", exact=True).first.click()
    page.get_by_role("checkbox", name="Include solutions").press("Space")
    assert ANSWER in printed()
    expect(page.get_by_text(ANSWER)).to_be_hidden()


def test_a_page_that_is_opened_from_a_folder_prints_its_solutions(browser, folder):
    with browser.new_page() as page:
        page.goto((folder / "course/week-02.html").as_uri())
        page.get_by_role("checkbox", name="Include solutions").check()
        assert "Exactly 253" in text_of(*PdfReader(io.BytesIO(page.pdf())).pages)
        expect(page.get_by_text("Exactly 253")).to_be_hidden()


def test_the_button_prints(page):
    page.goto(FLAGSHIP)
    page.evaluate("window.print = () => document.title = 'printed'; 0")
    page.get_by_role("button", name="Print").press("Enter")
    expect(page).to_have_title("printed")


def test_the_dark_theme_prints_as_the_light_one_does(page):
    def colours():
        page.emulate_media(media="print")
        found = page.locator(
            "html, article, article :is(a, h2, code, span, th, .boxed)"
        ).evaluate_all(
            """all => all.map(part => getComputedStyle(part))
                .map(style => [style.color, style.backgroundColor, style.colorScheme].join())"""
        )
        page.emulate_media(media="screen")
        return set(found)

    page.goto(FLAGSHIP)
    page.add_style_tag(content="* { transition: none !important }")
    light = colours()
    page.get_by_title("Switch to the dark theme").click()
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", "slate")
    assert colours() == light


def test_what_is_too_wide_for_the_paper_shrinks_or_wraps(page, clipped_on_paper):
    page.goto(FLAGSHIP)
    for selector in (".math-display > math", "td math", "pre > code"):
        page.locator(selector).first.evaluate("part => part.innerHTML = part.innerHTML.repeat(30)")
    assert clipped_on_paper() == []


def test_a_document_loads_only_the_files_that_it_is_given(browser, site, tmp_path):
    (tmp_path / "given.css").write_text("p::after { content: ' given' }")
    html = f"""<link rel="stylesheet" href="given.css"><p>Text</p>
        <script src="{site}assets/print.js" onerror="document.body.append('refused')"></script>"""
    data, _ = printer.to_pdf(browser, html, {"given.css": tmp_path / "given.css"})
    assert text_of(*PdfReader(io.BytesIO(data)).pages) == "Text given refused"


def test_a_week_has_contents_bookmarks_page_numbers_and_sound_links(tmp_path):
    assert pdf(tmp_path, "week-02", "--solutions", "--paper", "letter").returncode == 0
    reader = PdfReader(tmp_path / "week-02-solutions.pdf")
    texts = [text_of(page) for page in reader.pages]
    assert list(reader.pages[0].mediabox) == [0, 0, 612, 792]
    assert ANSWER in " ".join(texts)

    _, *chapters = [mark for mark in reader.outline if not isinstance(mark, list)]
    assert [mark.title for mark in chapters][1:] == ["The likelihood", "The observed Hessian"]
    for mark in chapters:
        index = reader.get_destination_page_number(mark)
        assert f"{mark.title} {index + 1}" in texts[0]
        assert re.match(rf"{index + 1} ?glmref · {mark.title} · with solutions", texts[index])

    headings = {
        mark.title
        for marks in reader.outline
        if isinstance(marks, list)
        for mark in marks
        if not isinstance(mark, list)
    }
    assert "Derivation" in headings
    assert [text for text in texts if text.endswith((*headings,))] == []

    links = [link.get_object() for page in reader.pages for link in page.get("/Annots", [])]
    inside = {link["/Dest"] for link in links if "/Dest" in link}
    outside = [link["/A"]["/URI"] for link in links if "/Dest" not in link]
    assert inside
    assert inside <= set(reader.named_destinations)
    assert {address[:16] for address in outside} == {"https://doi.org/"}


def test_a_pdf_replaces_its_own_file_and_touches_no_other(tmp_path):
    first, second = tmp_path / "fobos.pdf", tmp_path / "other.pdf"
    assert pdf(tmp_path, "fobos", "--solutions", "-o", first.name).returncode == 0
    assert "Solution" in text_of(*PdfReader(first).pages[-3:])
    assert pdf(tmp_path, "fobos").returncode == 0
    assert "Solution" not in text_of(*PdfReader(first).pages)

    second.write_bytes(first.read_bytes() + b"% my notes")
    result = pdf(tmp_path, "fobos", "-o", second.name)
    assert result.returncode == 1
    assert f"kept {second}" in result.stdout
    assert second.read_bytes() == first.read_bytes() + b"% my notes"
