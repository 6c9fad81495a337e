"""The application: its routes, its errors as JSON, and the interface's files."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from crawler.errors import NotFoundError, TopichoundError, UsageError
from crawler.servers.connections import SERVER_ERRORS, describe
from crawler.topic_file import shipped_topics
from crawler.web import crawls, pages
from crawler.web.guard import COOKIE, Guard, cookie_for
from crawler.web.orders import ForbiddenError
from crawler.web.service import Service, reply

_STATIC = Path(__file__).parent / "static"
_STATUSES = {UsageError: 400, ForbiddenError: 403, NotFoundError: 404, TopichoundError: 409}


class Failure(BaseModel):
    error: str


def create_app(service: Service, token: str | None = None) -> FastAPI:
    app = FastAPI(
        title="Topichound",
        version=version("topichound"),
        description="If the server has a token, send it as `Authorization: Bearer TOKEN`.",
        docs_url=None,  # both would load scripts from elsewhere
        redoc_url=None,
        responses={"4XX": {"model": Failure}, "503": {"model": Failure}},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    app.add_middleware(Guard, token=token)
    for kind in (TopichoundError, HTTPException, RequestValidationError, UnicodeEncodeError, *SERVER_ERRORS):
        app.add_exception_handler(kind, _explain)
    app.include_router(crawls.router)
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=_STATIC))

    @app.get("/", include_in_schema=False)
    async def interface() -> Response:
        return FileResponse(_STATIC / "index.html")

    @app.get("/healthz", tags=["server"])
    async def health() -> dict[str, bool]:
        return {"ok": True}

    @app.get("/api/server", tags=["server"])
    def show_server() -> dict[str, Any]:
        """The shipped topics, and what callers are allowed."""
        allowed = service.permissions
        return {"topics": shipped_topics(), "allow_private": allowed.private, "allow_files": bool(allowed.folder)}

    @app.post("/api/session", include_in_schema=False, status_code=204)
    async def sign_in(request: Request, response: Response) -> None:
        if token:  # the guard has checked it
            is_secure = request.headers.get("origin", "").startswith("https:")
            response.set_cookie(COOKIE, cookie_for(token), httponly=True, samesite="strict", secure=is_secure)

    return app


async def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, TopichoundError):
        status, message = next(code for kind, code in _STATUSES.items() if isinstance(error, kind)), str(error)
    elif isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        place = ".".join(part for part in first["loc"][1:] if isinstance(part, str))
        status, message = 400, f"{place or 'the body must be a JSON object, sent as application/json'}: {first['msg']}"
    elif isinstance(error, UnicodeEncodeError):
        status, message = 400, "the request holds text that is not valid Unicode"
    else:
        status, message = 503, describe(error)
    return reply({"error": message}, status)
