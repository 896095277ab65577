"""The routes. Each takes the name of a view's action, fragment, plot or file."""

import filecmp
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from owlnets import files
from owlnets.errors import InputError
from owlnets.report import figure_bytes
from owlnets.web.bench import Bench
from owlnets.web.guard import PLOT_HEADERS
from owlnets.web.notices import Notice, collecting
from owlnets.web.pages import Pages
from owlnets.web.view import Action, Form, Question
from owlnets.web.views import ACTIONS, FRAGMENTS, PLOTS, VIEWS

MAX_FORM_BYTES = 16 << 20
# A job that ends this soon shows its result at once, with no progress bar.
MOMENT_SECONDS = 0.2
Offer = TypeVar("Offer")


def application(bench: Bench, token: str) -> Starlette:
    site = _Site(bench, Pages(bench, token))
    return Starlette(
        routes=[
            Route("/", site.page),
            Route("/fragments/{name}", site.fragment),
            Route("/actions/{name}", site.act, methods=["POST"]),
            Route("/job", site.job),
            Route("/job", site.cancel, methods=["DELETE"]),
            Route("/plots/{name}", site.plot),
            Route("/files/{name}", site.download),
            Route("/uploads/{name}", site.upload, methods=["PUT"]),
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        ]
    )


class _Site:
    """Starlette runs each plain method on a thread, so none of them holds up the event loop."""

    def __init__(self, bench: Bench, pages: Pages) -> None:
        self._bench, self._pages = bench, pages
        self._shown: list[Notice] = []

    def page(self, request: Request) -> Response:
        form = Form(request.query_params.multi_items())
        notices = self._bench.notices
        self._bench.look_at_target()
        with self._bench.lock:
            # A notice stays while its page updates itself, and goes when the user moves on.
            if form.text("notices") != "keep":
                notices[:] = [
                    notice for notice in notices if all(notice is not each for each in self._shown)
                ]
            self._shown = notices.copy()
            return HTMLResponse(
                self._pages.page(
                    _offered(VIEWS, form.text("view") or _first_view(self._bench)), form
                )
            )

    def fragment(self, request: Request) -> Response:
        name = request.path_params["name"]
        form = Form(request.query_params.multi_items())
        return HTMLResponse(self._pages.fragment(name, _offered(FRAGMENTS, name), form))

    async def act(self, request: Request) -> Response:
        action, body = _offered(ACTIONS, request.path_params["name"]), bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_FORM_BYTES:
                raise HTTPException(413, f"A form may hold up to {MAX_FORM_BYTES >> 20} MB.")
        form = Form(parse_qsl(body.decode(errors="replace")))
        return JSONResponse(await run_in_threadpool(self._act, action, form))

    def _act(self, action: Action, form: Form) -> dict[str, Any]:
        bench, reply = self._bench, {"accepted": False}
        bench.look_at_target()
        with bench.lock:
            bench.notices.clear()
            last, earlier = bench.job, bench.running
            with collecting(bench.notices):
                try:
                    action(bench, form)
                except Question as question:
                    return question.reply
                bench.save()
                reply = {"accepted": True}
            job = bench.running
        if job and job is not earlier:
            job.over.wait(MOMENT_SECONDS)
        reply["done"] = bench.job is last or bool(bench.job and bench.job.succeeded)
        return reply

    async def job(self, request: Request) -> Response:
        """`succeeded` is about the last job that the user waited for.

        With `wait`, it answers after a moment, or as soon as the job ends.
        """
        if "wait" in request.query_params and (awaited := self._bench.running):
            await run_in_threadpool(awaited.over.wait, MOMENT_SECONDS)
        job, last = self._bench.running, self._bench.job
        status = {"title": job.title, **job.status()} if job else {}
        succeeded = bool(last and last.succeeded)
        return JSONResponse({"running": bool(job), "succeeded": succeeded, **status})

    def cancel(self, request: Request) -> Response:
        if job := self._bench.running:
            job.cancel()
        return JSONResponse({})

    def plot(self, request: Request) -> Response:
        draw = _offered(PLOTS, request.path_params["name"])
        with collecting(self._bench.notices):
            return Response(
                figure_bytes(draw(self._bench)), headers=PLOT_HEADERS, media_type="image/svg+xml"
            )
        return Response(status_code=204)

    def download(self, request: Request) -> Response:
        """The file; or, if it cannot be made, an empty answer and a notice that says why."""
        bench, name = self._bench, request.path_params["name"]
        with collecting(bench.notices), tempfile.TemporaryDirectory(prefix="owlnets-") as drafts:
            with bench.lock:
                bench.notices.clear()
                offers = [view.files(bench) for view in VIEWS.values() if view.is_ready(bench)]
            write = next((offer[name] for offer in offers if name in offer), None)
            if write is None:
                raise InputError(f"There is no {name} to download.")
            write(Path(drafts, name))
            headers = {"Content-Disposition": f'attachment; filename="{name}"'}
            return Response(
                Path(drafts, name).read_bytes(),
                headers=headers,
                media_type="application/octet-stream",
            )
        return Response(status_code=204)

    async def upload(self, request: Request) -> Response:
        name, uploads = request.path_params["name"], self._bench.uploads
        try:
            # Windows has the widest idea of what leads to another folder.
            if PureWindowsPath(name).name != name or not name.strip(".") or not name.isprintable():
                raise InputError(f"{name!r} cannot be a file's name. Rename the file.")
            with files.writing_together(uploads, [name]) as drafts:
                with (drafts / name).open("wb") as file:
                    async for chunk in request.stream():
                        await run_in_threadpool(file.write, chunk)
                form = Form(request.query_params.multi_items())
                await run_in_threadpool(_check_upload, drafts / name, uploads / name, form)
        except Question as question:
            return JSONResponse(question.reply)
        except (InputError, ClientDisconnect) as error:
            self._bench.notices[:] = [Notice("error", f"The upload failed. {error}")]
            return JSONResponse({"accepted": False})
        self._bench.uploaded.add(name)
        return JSONResponse({"accepted": True})


def _first_view(bench: Bench) -> str:
    """Where the work stopped."""
    if bench.project.built:
        return "predict" if bench.project.decisions.proposals else "explore"
    return "query" if bench.project.opened or bench.running else "source"


def _check_upload(new: Path, earlier: Path, form: Form) -> None:
    if not new.stat().st_size:
        raise InputError(f"{new.name} is empty, so nothing has changed.")
    if earlier.exists() and filecmp.cmp(new, earlier, shallow=False):
        # The same file again must not make a network look out of date.
        shutil.copystat(earlier, new)
    elif earlier.exists():
        form.confirm(
            f"You uploaded another {new.name} before. Replace it, as with a new release? "
            "Decisions that were made on it stay. To keep both, rename this one.",
            "Replace it",
        )


def _offered(offers: Mapping[str, Offer], name: str) -> Offer:
    if name not in offers:
        raise HTTPException(404)
    return offers[name]
