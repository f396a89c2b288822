"""A broken, forged or stuck peer of a kernel harms no other client. The peers are libzmq's own sockets."""

import socket

import psutil
import pytest
import zmq
from jupyter_client.session import Session
from zmq.utils.monitor import recv_monitor_message

from harness import ENDLESS, TIMEOUT, wait_until

CHANNELS = ("shell", "control", "stdin", "iopub", "hb")


@pytest.fixture
def connect(kernel):
    """Connect one more ZeroMQ socket to a channel of the test's kernel."""
    context = zmq.Context()
    context.setsockopt(zmq.RCVTIMEO, TIMEOUT * 1000)
    peers = []

    def connect(channel, kind, **options):
        peers.append(peer := context.socket(kind))
        for name, value in options.items():
            setattr(peer, name, value)
        peer.connect("tcp://{}:{}".format(*address(kernel, channel)))
        return peer

    yield connect
    context.destroy(linger=0)


def address(kernel, channel):
    return kernel.manager.ip, getattr(kernel.manager, f"{channel}_port")


def receive(session, peer):
    return session.deserialize(session.feed_identities(peer.recv_multipart())[1])


def assert_works(kernel):
    assert "42" in kernel.run("SELECT 41 + 1").text


def test_forged_and_malformed_messages_do_nothing(kernel, connect):
    peer = connect("shell", zmq.DEALER)
    for key in (b"wrong", b""):
        Session(key=key).send(peer, "execute_request", {"code": "CREATE TABLE forged (n INTEGER)"})
    genuine = Session(key=kernel.manager.session.key)
    tampered = genuine.serialize(genuine.msg("execute_request", {"code": "SELECT 1"}))
    tampered[-1] = b'{"code": "CREATE TABLE forged (n INTEGER)"}'
    not_json = [b"{", b"{}", b"{}", b"{}"]
    for frames in (tampered, [b""], [b"\xff" * 999], [b"<IDS|MSG>"], [b"<IDS|MSG>", genuine.sign(not_json), *not_json]):
        peer.send_multipart(frames)

    genuine.send(peer, "kernel_info_request", {})
    assert receive(genuine, peer)["msg_type"] == "kernel_info_reply"
    assert "forged" in kernel.fail("FROM forged")


def test_a_replayed_cell_runs_once(kernel, connect):
    kernel.run("CREATE TABLE log (n INTEGER)")
    session, peer = kernel.manager.session.clone(), connect("shell", zmq.DEALER)
    session.session = "another client"
    frames = session.serialize(session.msg("execute_request", {"code": "INSERT INTO log VALUES (1)"}))
    for _ in range(3):
        peer.send_multipart(frames)
    session.send(peer, "kernel_info_request", {})
    assert [receive(session, peer)["msg_type"] for _ in range(2)] == ["execute_reply", "kernel_info_reply"]
    assert "ran 1 time" in kernel.run("SELECT 'ran ' || count(*) || ' time' FROM log").text


def test_zeromqs_own_pings_disturb_no_output(kernel, connect):
    session = kernel.manager.session.clone()
    peer = connect("iopub", zmq.SUB, subscribe=b"", heartbeat_ivl=1, heartbeat_timeout=TIMEOUT * 1000)
    assert receive(session, peer)["msg_type"] == "iopub_welcome"
    sent = [message["msg_id"] for message in kernel.run("SELECT 1;" * 200).messages]
    received = []
    while sent[-1] not in received:
        received.append(receive(session, peer)["msg_id"])
    assert received[-len(sent) :] == sent


def test_an_oversized_message_drops_only_its_sender(kernel, connect):
    peer = connect("shell", zmq.DEALER)
    events = peer.get_monitor_socket(zmq.EVENT_DISCONNECTED)
    peer.send(bytes((64 << 20) + 1))
    assert recv_monitor_message(events)["event"] == zmq.EVENT_DISCONNECTED
    peer.disable_monitor()
    assert_works(kernel)


def test_a_large_cell_is_not_oversized(kernel):
    assert "10000000" in kernel.run(f"SELECT length('{'x' * 10_000_000}') AS n").text


def test_silent_and_garbled_connections_block_nobody_and_leak_nothing(kernel, connect):
    assert_works(kernel)
    process = psutil.Process(kernel.process.pid)
    descriptors = process.num_fds()
    strays = [socket.create_connection(address(kernel, channel)) for channel in CHANNELS for _ in range(10)]
    for stray in strays[::2]:
        stray.sendall(b"GET / HTTP/1.1\r\n" * 8)

    late = connect("iopub", zmq.SUB, subscribe=b"")
    assert receive(kernel.manager.session.clone(), late)["msg_type"] == "iopub_welcome"
    assert_works(kernel)

    late.close(linger=0)
    for stray in strays:
        stray.close()
    wait_until(lambda: process.num_fds() <= descriptors)


def test_peers_that_stop_reading_stall_nobody(kernel, connect):
    session = kernel.manager.session.clone()
    stuck = connect("iopub", zmq.SUB, subscribe=b"", rcvhwm=1, rcvbuf=4096)
    assert receive(session, stuck)["msg_type"] == "iopub_welcome"
    deaf = connect("shell", zmq.DEALER, rcvhwm=1, rcvbuf=4096)
    padded = f"SELECT 1 -- {'x' * 1_000_000}"
    for _ in range(12):
        kernel.run(padded)
        session.send(deaf, "history_request", {"hist_access_type": "tail", "n": 1})
    assert_works(kernel)
    kernel.client.shutdown()
    assert kernel.process.wait(TIMEOUT) == 0


def test_heartbeat_and_control_answer_during_a_cell(kernel, connect):
    kernel.start(ENDLESS)
    heartbeat = connect("hb", zmq.REQ)
    heartbeat.send(b"ping")
    assert heartbeat.recv() == b"ping"
    session, control = kernel.manager.session.clone(), connect("control", zmq.DEALER)
    session.send(control, "kernel_info_request", {})
    assert receive(session, control)["content"]["implementation"] == "scaup"
