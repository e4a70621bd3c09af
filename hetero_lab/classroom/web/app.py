"""Starts the service, at the address that JupyterHub gives it."""

import asyncio
import logging
import os
import secrets
import signal
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from jupyterhub.services.auth import HubOAuthCallbackHandler
from tornado.web import Application

from hetero_lab.classroom.folder import ClassError, Folder
from hetero_lab.classroom.gradebook import Gradebook
from hetero_lab.classroom.marker import Grade, Marker
from hetero_lab.classroom.web import actions, api, pages
from hetero_lab.classroom.web.base import FreshAuth, ServiceContext

_MAX_REQUEST_BYTES = 10 << 20


class _Callback(HubOAuthCallbackHandler):  # type: ignore[misc]
    hub_auth_class = FreshAuth


ROUTES = {
    "api/v1/exercises/([^/]+)": api.HandoutApi,
    "api/v1/submissions": api.SubmitApi,
    "api/v1/submissions/([^/]+)": api.ReceiptApi,
    "api/v1/history": api.HistoryApi,
    "?": pages.Home,
    "submissions/([^/]+)": pages.OneSubmission,
    "dashboard": pages.Dashboard,
    "students/([^/]+)": pages.StudentPage,
    r"grades\.csv": pages.Export,
    "regrade": actions.Regrade,
    "override": actions.SetPoints,
    "extend": actions.Extend,
    "publish": actions.Publish,
    "oauth_callback": _Callback,
}


async def _serve(folder: Folder, grade: Grade) -> None:
    book = Gradebook(folder.database)
    prefix, address = os.environ["JUPYTERHUB_SERVICE_PREFIX"], urlsplit(os.environ["JUPYTERHUB_SERVICE_URL"])
    context = ServiceContext(folder, book, Marker(folder, book, grade), prefix, ThreadPoolExecutor(1))
    routes = [(prefix + path, handler) for path, handler in ROUTES.items()]
    application = Application(routes, cookie_secret=secrets.token_bytes(32), context=context)  # type: ignore[arg-type, unused-ignore]
    # The port comes first: while another service holds it, the queue is that one's.
    application.listen(address.port or 80, address.hostname, max_body_size=_MAX_REQUEST_BYTES, xheaders=True)
    context.marker.start()
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    await stop.wait()
    context.marker.stop()  # or the answers whose workers end with us would be recorded as errors


def run(folder: Folder, grade: Grade) -> None:
    if "JUPYTERHUB_SERVICE_URL" not in os.environ:
        raise ClassError("JupyterHub starts this itself. To start a class, use `class serve`.")
    if os.geteuid() == 0:
        raise ClassError("the service compiles students' source, so it must not run as root.")
    os.umask(0o077)
    logging.basicConfig(format="[classroom %(asctime)s %(levelname)s] %(message)s")
    asyncio.run(_serve(folder, grade))
