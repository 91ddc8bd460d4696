import pytest

from tests.support import write_files
from witnesses.source.reading import read_routes

APP = """
    from fastapi import APIRouter, FastAPI
    from .things import things

    class Registry:
        def add(self, router):
            router.include_router(things, prefix="/v1")

    def create(registry):
        app = FastAPI(openapi_url=None, docs_url=None, redoc_url=None, swagger_ui_oauth2_redirect_url=None)
        api = APIRouter(prefix="/api")
        registry.add(api)
        app.include_router(api)
        return app
"""


def read(folder, text):
    things = f"from fastapi import *\nfrom fastapi import APIRouter\nthings = APIRouter(prefix='/things')\n{text}"
    found = read_routes([write_files(folder, {"ns/server/app.py": APP, "ns/server/things.py": things})], "ns.server")
    assert not any(flaw for *_, flaw in found["modules"])
    return {f"{method} {path.replace('/api/v1/things', '~')}" for method, path, _ in found["routes"]}, found["computed"]


@pytest.mark.parametrize(
    ("text", "routes"),
    [
        ("@things.get('/{id}', include_in_schema=False)\ndef f(): ...", {"GET ~/{id}"}),
        ("@things.websocket(path='/live')\nasync def f(): ...", {"SOCKET ~/live"}),
        ("@things.api_route('', methods=['put', 'POST'])\ndef f(): ...", {"PUT ~", "POST ~"}),
        ("same = things\nPATH = '/a'\nsame.post(PATH + '/b')(print)", {"POST ~/a/b"}),
        ("things.add_api_route('/a', print)\nthings.add_api_websocket_route('/s', print)", {"GET ~/a", "SOCKET ~/s"}),
        ("def add(to): to.delete('/a')(print)\nadd(things)", {"DELETE ~/a"}),
        (
            "class Mine(APIRouter): ...\nm = Mine(prefix='/m')\nm.get('/a')(print)\nthings.include_router(m)",
            {"GET ~/m/a"},
        ),
        ("things.mount('/files', object())", {"GET ~/files/{path}"}),
        ("@unknown.get('/lost')\ndef f(): ...", {"GET /lost"}),
        ("from starlette.routing import Route\nthings.routes.append(Route('/raw', print))", {"GET /raw"}),
        ("{}.get('/key')\nclient.post('/elsewhere')", set()),
    ],
)
def test_a_route_is_found_with_its_whole_path_or_at_least_its_own(tmp_path, text, routes):
    assert read(tmp_path, text) == (routes, [])


@pytest.mark.parametrize(
    ("text", "computed"),
    [
        ("def f(p): things.get(p)(print)", "ns.server.things.f(p)"),
        ("from elsewhere import theirs\nthings.include_router(theirs)", "ns.server.things(theirs)"),
    ],
)
def test_a_route_that_cannot_be_read_is_not_dropped(tmp_path, text, computed):
    assert read(tmp_path, text) == (set(), [computed])
