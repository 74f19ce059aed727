import asyncio
import time

import httpx
import pytest
from forms import saved
from mpxpy.errors import MathpixClientError
from mpxpy.mathpix_client import MathpixClient

from unscrawl.inputs import sources
from unscrawl.inputs.sources import only_page
from unscrawl.latex import Atom, from_latex
from unscrawl.latex.tree import stacked
from unscrawl.latex.words import word
from unscrawl.result import Line, Result
from unscrawl.server import create_app, tokens
from unscrawl.server.guard import Access, Refusal
from unscrawl.server.mathpix.documents import Documents
from unscrawl.server.mathpix.options import Options, PdfRequest
from unscrawl.server.mathpix.replies import text_reply
from unscrawl.server.work import Workers

SENTENCE = (Atom(word("Let ")), *from_latex("x>0"), Atom(word(" cost $5")), Atom("."))


def result_of(*formulas, printed=(), turn=0):
    lines = tuple(
        Line(formula, (0, 10 * n, 50, 10 * n + 8), 0.9, n in printed)
        for n, formula in enumerate(formulas)
    )
    whole = stacked(list(formulas)) if len(formulas) > 1 else formulas[0]
    return Result(whole, 0.8, (), (), (), lines=lines, turn=turn)


@pytest.fixture(scope="module")
def mathpix(url):
    return MathpixClient(app_id="any", app_key="any", api_url=url)


def test_text_has_prose_and_delimited_mathematics():
    page = result_of(SENTENCE, from_latex("a=b"), from_latex("=c"), printed={0})
    kinds = {"include_asciimath": True}
    options = Options(formats=["text", "data", "html"], data_options=kinds, include_line_data=True)
    reply = text_reply(page, options)
    steps = r"\begin{aligned}a&=b \\ &=c\end{aligned}"
    assert reply["text"].split("\n") == [r"Let \( x>0 \) cost \$5.", r"\[", steps, r"\]"]
    assert reply["data"][0] == {"type": "asciimath", "value": "x > 0"}
    assert '<asciimath style="display: none">x &gt; 0</asciimath>' in reply["html"]
    lines = reply["line_data"]
    kinds = [(line["type"], line["is_printed"]) for line in lines]
    assert kinds == [("text", True), ("math", False), ("math", False)]
    assert len({line["id"] for line in lines}) == 3
    assert lines[1]["cnt"] == [[0, 10], [50, 10], [50, 18], [0, 18]]
    assert (reply["is_printed"], reply["is_handwritten"]) == (True, True)


def test_a_system_has_display_delimiters():
    system = r"\begin{cases}x=1 \\ y=2\end{cases}"
    reply = text_reply(result_of(from_latex(system)), Options(math_display_delimiters=["$$", "$$"]))
    assert reply["text"] == f"$$\n{system}\n$$"


@pytest.mark.parametrize(("turn", "degrees"), [(357, 0), (92, 90), (180, 180), (270, -90)])
def test_print_and_turns_are_told(turn, degrees):
    reply = text_reply(result_of(from_latex("x"), printed={0}, turn=turn), Options())
    facts = reply["auto_rotate_degrees"], reply["is_printed"], reply["is_handwritten"]
    assert facts == (degrees, True, False)


def test_a_picture_is_decoded_once(recognizer, picture, monkeypatch):
    decoded, decode = [], sources.grey_pixels
    monkeypatch.setattr(sources, "grey_pixels", lambda image: decoded.append(1) or decode(image))

    async def post():
        transport = httpx.ASGITransport(create_app(recognizer, Access()))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return await client.post("v3/text", files={"file": saved(picture("x+2"))})

    assert (asyncio.run(post()).json()["latex_styled"], len(decoded)) == ("x+2", 1)


def test_the_older_endpoint(client, picture):
    options = {"options_json": '{"formats": ["latex_simplified", "asciimath", "text"]}'}
    reply = client.post("v3/latex", files={"file": saved(picture("x+2"))}, data=options).json()
    texts = [reply[name] for name in ("latex", "latex_simplified", "asciimath", "text", "error")]
    assert texts == ["x+2", "x+2", "x + 2", r"\( x+2 \)", ""]
    assert 0 < reply["latex_confidence"] <= reply["latex_confidence_rate"] <= 1
    assert 0 < reply["position"]["width"] < reply["image_width"]


def test_a_pdf_through_mathpixs_own_client(mathpix, pdf):
    document = mathpix.pdf_new(file_path=str(pdf), convert_to_md=True)
    assert document.wait_until_complete(60)
    assert document.pdf_status()["num_pages_completed"] == 3
    assert document.to_mmd_text() == "$2x+3=4$\n\n$3a-4$\n"
    assert document.to_md_text() == "$$2x+3=4$$\n\n$$3a-4$$\n"
    pages = document.to_lines_json()["pages"]
    assert [(page["page"], len(page["lines"])) for page in pages] == [(1, 1), (2, 0), (3, 1)]
    assert pages[2]["lines"][0]["region"]["width"] < pages[2]["page_width"]
    assert "deleted_at" in mathpix.pdf_delete(document.pdf_id)
    with pytest.raises(MathpixClientError, match="not found"):
        mathpix.pdf_delete(document.pdf_id)


def test_page_ranges_may_count_from_the_end(mathpix, pdf):
    document = mathpix.pdf_new(file_path=str(pdf), page_ranges="2 - -1")
    assert document.wait_until_complete(60)
    assert [page["page"] for page in document.to_lines_json()["pages"]] == [2, 3]


def test_what_a_pdf_request_may_not_ask(client, url, pdf):
    cases = {
        f'{{"url": "{url}"}}': "pdf_download_error",
        f'{{"callback_url": "{url}"}}': "opts_bad_callback",
        '{"conversion_formats": {"docx": true}}': "opts_unknown_format",
        '{"page_ranges": "9"}': "opts_value_out_of_range",
        "{": "json_syntax",
    }
    for options, code in cases.items():
        reply = client.post(
            "v3/pdf", files={"file": pdf.read_bytes()}, data={"options_json": options}
        )
        assert (reply.status_code, reply.json()["error_info"]["id"]) == (400, code)


def test_documents_are_held_in_bounded_memory_for_their_time(recognizer, picture):
    async def scenario():
        documents, workers = Documents(seconds=0, most_bytes=2000), Workers(recognizer)

        def add(size):
            return documents.add({1: only_page(picture("x+2"))}, size, PdfRequest(), workers)

        for size, state in ((1001, "completed"), (2000, "error")):
            document = add(size)
            with pytest.raises(Refusal):
                add(1000)
            assert documents.get(document.id) is document
            await document.work
            assert document.state == state
            with pytest.raises(Refusal):
                documents.get(document.id)

    asyncio.run(scenario())


def test_a_token_opens_only_the_endpoints_that_read_a_picture(keyed_url):
    with httpx.Client(base_url=keyed_url, trust_env=False) as client:
        mathpix = MathpixClient(app_id="any", app_key="sesame", api_url=keyed_url)
        issued = mathpix.app_token_new(expires=60)
        assert 0 < issued["app_token_expires_at"] / 1000 - time.time() <= 60.001
        token = issued["app_token"]
        assert mathpix.app_token_get(token) == issued

        def status(method, path):
            return client.request(method, path, headers={"app_token": token}).status_code

        assert status("POST", "v3/text") == status("POST", "v3/strokes") == 200
        assert status("POST", "v3/app-tokens") == status("GET", "v3/pdf/any") == 401
        mathpix.app_token_delete(token)
        assert status("POST", "v3/text") == 401


def test_tokens_expire_and_are_limited(monkeypatch):
    monkeypatch.setattr(tokens, "MAX_TOKENS", 2)
    held = tokens.Tokens()
    assert held.expiry(held.issue(-1)) is None
    assert [bool(held.issue(60)) for _ in range(3)] == [True, True, False]
