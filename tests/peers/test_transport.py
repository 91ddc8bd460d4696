"""The lab's HTTP transport, against a server that says exactly these bytes."""

import socket
import threading

import pytest
import trio

from lab.hosts.scratch import reserved_port
from peers.clients.records import CallInvoked
from peers.clients.rest import RestClient

OK = b"HTTP/1.1 200 OK\r\n"


def called(port, sent):
    invoked = CallInvoked(client="c", server="s", conversation=None, method="POST", path="/é", body="{}")
    client = RestClient(lambda record: 0)
    ended = trio.run(lambda: client.call(1, invoked, port=port, within_s=30, on_sent=lambda: sent.append(True)))
    return ended.outcome, ended.body, ended.error


@pytest.mark.parametrize(
    ("answer", "wanted"),
    [
        (OK + b"Content-Length: 2\r\n\r\nhi", ("ok", "hi", None)),
        (OK + b"Transfer-Encoding: chunked\r\n\r\n1\r\nh\r\n1\r\ni\r\n0\r\n\r\n", ("ok", "hi", None)),
        (b"HTTP/1.1 100 Continue\r\n\r\n" + OK + b"\r\nhi", ("ok", "hi", None)),
        (OK + b"Content-Length: 3\r\n\r\nhi", ("unknown", "", "reset")),
        (b"nonsense\r\n\r\n", ("unknown", "", "reset")),
        (b"", ("unknown", "", "reset")),
    ],
)
def test_only_a_whole_answer_counts(answer, wanted):
    heard, sent = [], []

    def serve():
        with listener.accept()[0] as connection:
            heard.append(connection.recv(65536))
            connection.sendall(answer)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        assert called(listener.getsockname()[1], sent) == wanted
    assert sent == [True] and heard[0].startswith(b"POST /%C3%A9 ") and heard[0].endswith(b"{}")


def test_a_refused_request_was_surely_not_sent():
    with reserved_port() as port:
        assert (called(port, sent := []), sent) == (("fail", "", "refused"), [])
