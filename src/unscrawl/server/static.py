"""The page's own files."""

from pathlib import Path

from fastapi import HTTPException, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

# Python asks the system, and Windows may call a script text/plain, which no browser will run.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


class PageFiles(StaticFiles):
    def __init__(self) -> None:
        super().__init__(directory=Path(__file__).parent / "page", html=True)

    async def get_response(self, path: str, scope: Scope) -> Response:
        if scope["method"] not in ("GET", "HEAD"):
            raise HTTPException(404)
        response = await super().get_response(path, scope)
        if isinstance(response, FileResponse):
            kind = _TYPES.get(Path(response.path).suffix, "text/plain")
            response.headers["Content-Type"] = f"{kind}; charset=utf-8"
        # After an upgrade, a browser must not mix old modules with new ones.
        response.headers["Cache-Control"] = "no-cache"
        return response
