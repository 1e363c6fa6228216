import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from starlette.testclient import TestClient

from lexchain.errors import LexchainError
from lexchain.web.guard import Guard
from lexchain.web.running import listen


async def echo(request):
    return PlainTextResponse(await request.body())


def client(secret=""):
    app = Starlette(routes=[Route("/{path:path}", echo, methods=["GET", "POST"])])
    guarded = Guard(app, hosts=["localhost"], max_body=10, secret=secret, public=["/health"])
    return TestClient(guarded, base_url="http://localhost:8000")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"host": "127.0.0.1:8000"}, 200),
        ({"host": "[::1]:8000"}, 200),
        ({"host": "LOCALHOST"}, 200),
        ({"host": "other.example"}, 403),
        ({"host": "localhost.other.example:8000"}, 403),
        ({"host": ""}, 403),
        ({"origin": "http://localhost:8000"}, 200),
        ({"origin": "http://localhost:8001"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, 200),
        ({"sec-fetch-site": "same-site", "sec-fetch-dest": "script"}, 403),
    ],
)
def test_other_host_names_and_origins_are_refused(headers, status):
    response = client().get("/", headers=headers)
    assert response.status_code == status
    assert "default-src 'none'" in response.headers["content-security-policy"]


def test_the_secret_comes_by_token_by_link_or_by_the_cookie_of_a_link():
    visitor = client("open-sesame")
    assert [visitor.get(path).status_code for path in ("/", "/?secret=é", "/?secret=", "/health")] == [401] * 3 + [200]
    assert visitor.get("/", headers={"authorization": "Bearer open-sesam"}).status_code == 401
    assert visitor.get("/", headers={"authorization": "Bearer open-sesame"}).status_code == 200
    assert not visitor.cookies
    assert "HttpOnly" in visitor.get("/?secret=open-sesame").headers["set-cookie"]
    assert visitor.get("/").status_code == 200


def test_a_large_body_is_refused_whether_or_not_it_says_its_length():
    assert client().post("/", content=b"x" * 10).text == "x" * 10
    assert client().post("/", content=b"x" * 11).json() == {"error": "The request is larger than 10 bytes."}
    assert client().post("/", content=iter([b"x" * 6] * 2)).status_code == 413


def test_a_taken_port_gives_one_clear_error_or_the_next_port():
    first = listen()
    with first.socket:
        assert first.is_loopback and first.url == f"http://127.0.0.1:{first.port}"
        with pytest.raises(LexchainError, match=f"port {first.port}: .* Choose another with --port"):
            listen(port=first.port)
        second = listen(port=first.port, or_next=20)
        second.socket.close()
    for host, port in [("", 0), ("127.0.0.1", 70000)]:
        with pytest.raises(LexchainError, match="--host needs|--port must"):
            listen(host, port)
