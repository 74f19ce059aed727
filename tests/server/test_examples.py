"""The examples on the API's page, run as they are shown."""

import json
import os
import re
import subprocess

from server.page.devices import until


def assert_like(answer, shown):
    """Numbers and rival readings may differ, and an ellipsis is any text."""
    if isinstance(shown, dict):
        assert set(answer) == set(shown)
        for key in set(shown) - {"alternatives"}:
            assert_like(answer[key], shown[key])
    elif isinstance(shown, list):
        for pair in zip(answer, shown, strict=True):
            assert_like(*pair)
    elif isinstance(shown, str):
        assert re.fullmatch(".+".join(map(re.escape, shown.split("…"))), answer)
    else:
        assert answer is shown if isinstance(shown, bool) else isinstance(answer, int | float)


def test_every_endpoint_has_an_example_that_works(client, url, picture, tmp_path):
    for name in ("formula.png", "notes.pdf"):
        picture("x+2").save(tmp_path / name)
    variables = {"PATH": os.environ["PATH"]}
    paths = client.get("openapi.json").json()["paths"]
    operations = [(m, path, each) for path in paths for m, each in paths[path].items()]
    for method, path, operation in sorted(operations, key=lambda each: each[0] == "delete"):
        request, shown = operation["x-example"]["request"], operation["x-example"]["answer"]
        assert path.partition("{")[0] in request
        assert (method == "delete") == ("DELETE" in request)
        command = request.replace("http://127.0.0.1:8000/", url) + " --silent --fail"
        printed = subprocess.check_output(command, shell=True, cwd=tmp_path, env=variables)
        answer = printed.decode() if isinstance(shown, str) else json.loads(printed)
        assert_like(answer, shown)
        if path == "/v3/app-tokens":
            variables["APP_TOKEN"] = answer["app_token"]
        if path == "/v3/pdf":
            variables["PDF_ID"] = answer["pdf_id"]
            until(lambda: client.get(f"v3/pdf/{variables['PDF_ID']}.md").is_success)
