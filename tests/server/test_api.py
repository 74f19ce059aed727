import asyncio
import base64
import json
import mimetypes
import select
import socket
from contextlib import ExitStack

import httpx
import pytest
from forms import saved
from handwriting import neat_ink
from mpxpy.mathpix_client import MathpixClient
from PIL import Image

from unscrawl.formats import FORMATS
from unscrawl.server import create_app
from unscrawl.server.guard import MAX_BODY_BYTES, MAX_REQUESTS, Access


@pytest.fixture(scope="module")
def png(picture):
    return saved(picture("2x+3=4"))


def uri(data):
    return "data:image/png;base64," + base64.b64encode(data).decode()


def test_read_takes_a_body_or_a_part(client, png):
    assert client.post("api/read", content=png).json()["latex"] == "2x+3=4"
    answer = client.post(
        "api/read", files={"file": png}, params={"pins": '{"1":"y"}', "details": 1}
    ).json()
    assert answer["formats"]["typst"] == "2 y + 3 = 4"


@pytest.mark.parametrize(
    "query",
    [
        "steps=0",
        "steps=x",
        "region=1,2",
        "region=nan,0,1,1",
        "pins=[]",
        'pins={"99":"x"}',
        'pins={"0":"zz"}',
        "symbols=zz",
        "pages=0",
        "pages=1&page=1",
        'pages=1&pins={"0":"x"}',
        "pages=all&steps=0",
        "turn=45",
        "turn=360",
    ],
)
def test_bad_queries(client, png, query):
    response = client.post(f"api/read?{query}", content=png)
    assert (response.status_code, set(response.json())) == (400, {"error", "error_info"})


@pytest.mark.parametrize("endpoint", ["api/read", "api/preview", "api/pages", "v3/text"])
@pytest.mark.parametrize("second", ["file", "other"])
def test_a_second_file_is_an_error(client, png, endpoint, second):
    response = client.post(endpoint, files=[("file", png), (second, png)])
    assert "one file" in response.json()["error"]


def test_a_file_and_a_src_are_an_error(client, png):
    options = {"options_json": json.dumps({"src": uri(png)})}
    assert (
        "one picture" in client.post("v3/text", files={"file": png}, data=options).json()["error"]
    )


def test_large_json_is_refused_unparsed(client):
    # Each is cut short, so that parsing it would end in another error.
    assert client.post("api/convert", content=b'{"latex": "' + b"x" * 200_000).status_code == 413
    answer = client.post("v3/text", content=b'{"tags": [' + b"0," * 1_500_000).json()
    assert answer["error_info"]["id"] == "sys_request_too_large"
    longest = json.dumps({"latex": " " * 9_999 + "x"}).replace(" " * 9, "\\u0020" * 9)
    json_type = {"content-type": "application/json"}
    assert client.post("api/convert", content=longest, headers=json_type).json()["latex"] == "x"


def test_convert(client):
    assert client.post("api/convert", json={"latex": "a<b^2"}).json()["latex"] == "a<b^{2}"
    assert (
        client.post("api/convert", json={"latex": "{"}).json()["error_info"]["id"] == "math_syntax"
    )


def test_convert_keeps_what_was_typed_in_every_format(client):
    latex = r"\mathbf{u}\equiv\left(x\right)\pmod{10}\text{ for all }x"
    answer = client.post("api/convert", json={"latex": latex}).json()
    assert (answer["latex"], set(answer)) == (latex, set(FORMATS))
    assert all("for all" in text.replace("\xa0", " ") for text in answer.values())


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "nothing", 404),
        ("POST", "v3/batch", 404),
        ("GET", "v3/text", 405),
        ("PUT", "api/read", 405),
        ("GET", "v3/pdf/nothing.mmd", 404),
    ],
)
def test_unknown_paths_and_methods_answer_in_the_error_shape(client, method, path, status):
    response = client.request(method, path)
    assert (response.status_code, set(response.json())) == (status, {"error", "error_info"})


def test_openapi_lists_every_endpoint(client):
    paths = {"/api/read", "/api/convert", "/api/preview", "/v3/text", "/v3/strokes", "/v3/latex"}
    paths |= {"/api/pages", "/api/typeset", "/api/export"}
    paths |= {"/v3/pdf", "/v3/pdf/{pdf_id}", "/v3/converter/{pdf_id}"}
    paths |= {"/v3/app-tokens", "/v3/app-tokens/{app_token}"}
    assert set(client.get("openapi.json").json()["paths"]) == paths


def test_files_have_their_types_whatever_the_system_says(recognizer, monkeypatch):
    types = {"main.js": "text/javascript", "style.css": "text/css", "": "text/html"}
    mimetypes.init()
    for extension in (".js", ".css", ".html"):
        monkeypatch.setitem(mimetypes.types_map, extension, "text/plain")
    assert mimetypes.guess_file_type("main.js")[0] == "text/plain"

    async def served():
        transport = httpx.ASGITransport(create_app(recognizer, Access()))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return [(await client.get(path)).headers["content-type"] for path in types]

    assert asyncio.run(served()) == [f"{kind}; charset=utf-8" for kind in types.values()]


def test_mathpix_text(client, png, picture):
    plain = client.post("v3/text", json={"src": uri(png)}).json()
    assert (plain["text"], plain["latex_styled"]) == (r"\( 2x+3=4 \)", "2x+3=4")
    assert (plain["image_width"], plain["image_height"]) == picture("2x+3=4").size
    options = {
        "formats": ["text", "data", "html"],
        "data_options": {"include_latex": True, "include_mathml": True},
        "math_inline_delimiters": ["$", "$"],
    }
    full = client.post(
        "v3/text", files={"file": png}, data={"options_json": json.dumps(options)}
    ).json()
    assert (full["text"], "latex_styled" in full, "<math" in full["html"]) == (
        "$2x+3=4$",
        False,
        True,
    )
    assert [entry["type"] for entry in full["data"]] == ["mathml", "latex"]


def test_mathpix_region(client, picture):
    page = Image.new("L", (500, 300), 255)
    page.paste(picture("x+2"), (10, 10))
    page.paste(picture("3a-4"), (200, 200))
    region = {"top_left_x": 180, "top_left_y": 180, "width": 320, "height": 120}
    assert (
        client.post("v3/text", json={"src": uri(saved(page)), "region": region}).json()[
            "latex_styled"
        ]
        == "3a-4"
    )


def test_mathpix_errors_come_with_status_200(client, png):
    cases = [
        ("text", {}, "image_missing"),
        ("text", {"src": uri(b"junk")}, "image_decode_error"),
        ("text", {"src": uri(saved(Image.new("L", (50, 50))))}, "image_no_content"),
        ("text", {"src": uri(png), "formats": ["smiles"]}, "opts_unknown_format"),
        ("text", {"src": uri(png), "confidence_threshold": 1}, "math_confidence"),
        ("text", {"src": uri(png), "confidence_threshold": 7}, "opts_value_out_of_range"),
        ("text", [], "json_syntax"),
        ("strokes", {}, "strokes_missing"),
        ("strokes", {"strokes": {"strokes": {"x": [[1]], "y": []}}}, "strokes_syntax_error"),
        ("strokes", {"strokes": {"strokes": {"x": [], "y": []}}}, "strokes_no_content"),
    ]
    for endpoint, body, code in cases:
        response = client.post(f"v3/{endpoint}", json=body)
        assert (response.status_code, response.json()["error_info"]["id"]) == (200, code)


def test_no_url_is_fetched(client, png):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        target = f"http://127.0.0.1:{listener.getsockname()[1]}/x.png"
        fetch = client.post("v3/text", json={"src": target}).json()
        call = client.post("v3/text", json={"src": uri(png), "callback": {"post": target}}).json()
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert [a["error_info"]["id"] for a in (fetch, call)] == [
        "image_download_error",
        "opts_bad_callback",
    ]


def test_mathpixs_own_client(url, labelled, bank):
    mathpix = MathpixClient(app_id="any", app_key="any", api_url=url)
    image = mathpix.image_new(file_path=str(labelled / "0.png"), include_line_data=True)
    assert image.mmd() == image.lines_json()[0]["text"] == r"\( 2x+3=4 \)"
    strokes = neat_ink("x+2", bank).strokes
    coordinates = {axis: [s[:, n].tolist() for s in strokes] for n, axis in enumerate("xy")}
    assert mathpix.strokes_new(coordinates)["latex_styled"] == "x+2"


def test_other_sites_are_refused_unless_allowed(client, png):
    def post(**headers):
        return client.post("api/read", content=png, headers=headers)

    assert post(origin="https://other.example").status_code == 403
    assert post(origin="null").status_code == 403
    assert post(host="other.example", origin="http://other.example").status_code == 403
    allowed = post(origin="https://notes.example")
    assert (allowed.status_code, allowed.headers["access-control-allow-origin"]) == (
        200,
        "https://notes.example",
    )


def test_a_key(keyed_url, run, png):
    assert "needs a key" in run("serve", "--host", "0.0.0.0").stderr
    with httpx.Client(base_url=keyed_url, trust_env=False) as client:
        headers = [
            {},
            {"app_key": "wrong"},
            {"app_key": "sesame"},
            {"authorization": "Bearer sesame"},
        ]
        codes = [client.post("api/read", content=png, headers=h).status_code for h in headers]
    assert codes == [401, 401, 200, 200]


def test_limits_on_size_and_queue(client, png):
    def begun(length):
        connection = socket.create_connection((client.base_url.host, client.base_url.port))
        connection.sendall(
            b"POST /api/read HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % length
        )
        return connection

    with begun(MAX_BODY_BYTES + 1) as connection:
        assert b" 413 " in connection.recv(100)
    with ExitStack() as stack:
        waiting = [stack.enter_context(begun(10)) for _ in range(MAX_REQUESTS + 1)]
        [refused], _, _ = select.select(waiting, [], [], 30)
        assert b" 429 " in refused.recv(100)
    codes = (client.post("api/read", content=png).status_code for _ in range(500))
    assert 200 in codes
