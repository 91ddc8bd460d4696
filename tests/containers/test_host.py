"""The container host against a real engine, with an image that holds only BusyBox."""

import contextlib
import io
import os
import re
import select
import shutil
import signal
import socket
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import httpx
import psutil
import pytest
import trio

from lab.hosts.containers.container import ContainerHost, without_init
from lab.hosts.processes.launch import Launch
from lab.hosts.scratch import reserved_port, scratch_folder
from lab.hosts.scripts import guard_main
from tests.support import FAULTLAB, ROOT, eventually, faultlab_json, running, workers_of

pytestmark = pytest.mark.slow

# The first process only wraps the server, as tini and a packed Python do in upstream's images.
ENTRYPOINT = """
trap 'exit 7' TERM
echo "started as $$"
echo life >> lives
busybox sh -c 'busybox setsid busybox sleep 300 &'
for port; do :; done
busybox httpd -f -p "127.0.0.1:$port" &
wait
"""


def make_image(engine, name, entrypoint, more=()):
    busybox = shutil.which("busybox")
    libraries = re.findall(r"/\S+", subprocess.run(["ldd", busybox], capture_output=True, text=True).stdout)
    root = io.BytesIO()
    with tarfile.open(fileobj=root, mode="w", dereference=True) as tar:
        tar.add(busybox, "bin/busybox")
        for inside, path in ({each: each for each in libraries} | dict(more)).items():
            tar.add(path, inside)
        script = tarfile.TarInfo("entrypoint")
        script.size = len(entrypoint or "")
        tar.addfile(script, io.BytesIO((entrypoint or "").encode()))
    changes = ['ENTRYPOINT ["/bin/busybox", "sh", "/entrypoint"]'] if entrypoint else None
    engine.import_image_from_data(root.getvalue(), repository=name, changes=changes)
    return name


@pytest.fixture(scope="module")
def image(engine, need):
    need("busybox")
    return make_image(engine, "tiny", ENTRYPOINT)


class Held:
    def __init__(self, image, scratch, port, pid1):
        self.scratch, (tell, self.exits) = scratch, trio.open_memory_channel(9)
        self.host = ContainerHost(image=image, scratch=scratch, storage=scratch / "storage", on_exit=tell.send_nowait)
        self.launch = Launch(argv=[str(port)], env={}, cwd=scratch, log=scratch / "log", port=port, pid1=pid1)

    async def start(self):
        return psutil.Process(await self.host.start(self.launch, fork=False))

    async def lives(self):
        async with httpx.AsyncClient(trust_env=False, timeout=None) as http:
            return (await http.get(f"http://127.0.0.1:{self.launch.port}/lives")).text.count("life")


@pytest.fixture
def hold(engine, image):
    def hold(story, *, pid1=False):
        async def main():
            with trio.fail_after(120), scratch_folder() as scratch, reserved_port() as port:
                async with trio.open_nursery() as nursery:
                    held = Held(image, scratch, port, pid1)
                    await nursery.start(held.host.run)
                    await story(held)
                    left = held.host.processes()
                    nursery.cancel_scope.cancel()
            return left

        left = trio.run(main)
        assert engine.containers(all=True) == []
        eventually(lambda: not any(each.is_running() for each in left), 30)

    return hold


def test_a_killed_container_is_started_again_on_the_same_files(hold, engine):
    async def story(held):
        first = await held.start()
        await held.host.signal(signal.SIGKILL)
        assert await held.exits.receive() == -signal.SIGKILL
        assert not first.is_running()
        await held.start()
        assert (await held.lives(), len(engine.containers(all=True))) == (2, 1)

    hold(story)


def test_the_server_is_the_process_that_listens_and_its_orphans_are_seen(hold):
    async def story(held):
        server = await held.start()
        assert "httpd" in server.cmdline()
        eventually(lambda: sorted(each.cmdline()[1] for each in held.host.processes()) == ["httpd", "sleep"])

    hold(story)


@pytest.mark.parametrize(
    ("entrypoint", "left"),
    [(["/usr/bin/tini", "-g", "--", "python", "-m", "s"], ["python", "-m", "s"]), (["server", "--", "x"], None)],
)
def test_only_an_init_makes_way_for_a_server_that_is_to_be_pid_1(entrypoint, left):
    assert without_init({"Config": {"Entrypoint": entrypoint}}) == left


@pytest.mark.parametrize("pid1", [False, True])
def test_process_ids_are_the_machines_unless_the_server_is_to_be_pid_1(hold, pid1):
    async def story(held):
        first = (await held.start()).ppid()
        await held.host.signal(signal.SIGTERM)
        assert await held.exits.receive() == 7
        assert held.launch.log.read_text() == f"started as {1 if pid1 else first}\n"

    hold(story, pid1=pid1)


def test_a_frozen_server_answers_and_stops_only_once_it_is_thawed(hold, engine):
    async def story(held):
        await held.start()
        await held.host.signal(signal.SIGSTOP)
        assert [each["State"] for each in engine.containers()] == ["paused"]
        await held.host.signal(signal.SIGCONT)
        assert await held.lives() == 1
        for number in (signal.SIGSTOP, signal.SIGSTOP, signal.SIGTERM):
            await held.host.signal(number)
        assert [each["State"] for each in engine.containers()] == ["paused"]
        await held.host.signal(signal.SIGCONT)
        assert await held.exits.receive() == 7

    hold(story)


def test_a_frozen_server_can_be_killed_and_can_be_left_frozen(hold):
    async def story(held):
        await held.start()
        await held.host.signal(signal.SIGSTOP)
        await held.host.signal(signal.SIGKILL)
        assert await held.exits.receive() == -signal.SIGKILL
        await held.start()
        assert await held.lives() == 2
        await held.host.signal(signal.SIGSTOP)

    hold(story)


@pytest.mark.parametrize("how", ["ctrl-c", "kill the command and its workers"])
def test_no_container_outlasts_the_lab_and_the_next_command(engine, image, tmp_path, how):
    make_image(engine, "never-ready", "busybox sleep 300")
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        env = {**os.environ, "TMPDIR": scratch}
        argv = [*FAULTLAB, "run", "replay/from-end", "--target", "docker:never-ready", "--no-containment"]
        with psutil.Popen(argv, cwd=tmp_path, env=env, stdout=subprocess.DEVNULL) as lab:
            try:
                eventually(engine.containers)
                faultlab_json("list", env=env)
                assert engine.containers(), "a sweep took a container that was in use"
                if how == "ctrl-c":
                    lab.send_signal(signal.SIGINT)
                    assert lab.wait(120) == 3
                else:
                    lab.suspend()
                    workers = workers_of(lab)
                    for worker in workers:
                        worker.kill()
                    eventually(lambda: not any(map(running, workers)))
            finally:
                with contextlib.suppress(psutil.NoSuchProcess):
                    lab.kill()
        if how != "ctrl-c":
            assert engine.containers()
            faultlab_json("list", env=env | {"DOCKER_HOST": f"unix://{tmp_path}/another"})
        assert (engine.containers(all=True), list(Path(scratch).iterdir())) == ([], [])


def test_an_image_whose_server_exits_is_blocked_with_its_last_words(engine, image, tmp_path):
    make_image(engine, "broken", 'echo "unknown option $1" >&2; exit 2')
    argv = ["run", "replay/from-end", "--target", "docker:broken"]
    code, document = faultlab_json(*argv, cwd=tmp_path)
    assert (code, "needs python3 on its PATH to be contained" in document["runs"][0]["blocked"][0]) == (3, True)
    code, document = faultlab_json(*argv, "--no-containment", cwd=tmp_path)
    assert (code, document["runs"][0]["blocked"][0]) == (
        3,
        "server 'server' exited while starting: unknown option --host",
    )
    assert engine.containers(all=True) == []


def small_python():
    """This machine's, with only the files that a guard loads. By their paths in the image."""
    python = os.path.realpath(sys.executable)
    script = f"""import runpy, sys; runpy.run_path({guard_main.__file__!r}); import encodings.ascii
print(*(getattr(each, "__file__", "") for each in sys.modules.values()), open("/proc/self/maps").read())"""
    files = set(re.findall(r"(?<!\S)/\S+", subprocess.check_output([python, "-ISc", script], text=True)))
    for each in [python, *(file for file in files if file.endswith(".so"))]:
        files |= set(re.findall(r"/\S+(?= \()", subprocess.check_output(["ldd", each], text=True)))
    return {"bin/python3": python} | {os.path.normpath(each): each for each in [*files, "/etc/ld.so.cache"]}


def test_a_contained_image_reaches_only_what_is_allowed(engine, image, tmp_path):
    (given := tmp_path / "given").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as closed, socket.create_server(("127.0.0.1", 0)) as allowed:
        ports = [each.getsockname()[1] for each in (closed, allowed)]
        calls = "".join(f"busybox nc 127.0.0.1 {port} -e /bin/busybox true\n" for port in ports)
        make_image(engine, "calling", f"{calls}echo x > {given}/file\necho x > {tmp_path}/file", small_python())
        argv = ["run", "replay/from-end", "--target", "docker:calling", "--allow", f"127.0.0.1:{ports[1]}"]
        _, document = faultlab_json(*argv, "--writable", given, cwd=tmp_path)
        assert select.select([closed, allowed], [], [], 0)[0] == [allowed], document
    assert f"--allow 127.0.0.1:{ports[0]} allows it" in document["runs"][0]["blocked"][0]
    assert (given / "file").exists() and not (tmp_path / "file").exists()


@pytest.mark.parametrize(
    ("name", "cause"), [("absent:1", "no image 'absent:1'"), ("", "an image's name"), ("bare", "no ENTRYPOINT")]
)
def test_a_bad_image_is_bad_input(engine, image, tmp_path, name, cause):
    make_image(engine, "bare", None)
    code, document = faultlab_json("run", "replay/from-end", "--target", f"docker:{name}", cwd=tmp_path)
    assert (code, cause in document["error"]) == (2, True)


@pytest.mark.parametrize(
    ("address", "cause"), [("unix://{}/none", "no container engine listens"), ("tcp://127.0.0.1:1", "unix://")]
)
def test_with_no_engine_to_use_a_run_is_blocked(tmp_path, address, cause):
    env = {**os.environ, "DOCKER_HOST": address.format(tmp_path)}
    code, document = faultlab_json("run", "replay/from-end", "--target", "docker:tiny", cwd=tmp_path, env=env)
    assert (code, cause in document["blocked"][0]) == (3, True)
    tools = faultlab_json("doctor", env=env)[1]["tools"]
    assert [(each["found"], each["required"]) for each in tools if "engine" in each["name"]] == [(None, False)]


def test_commands_that_need_neither_import_neither_docker_nor_toxiproxy():
    script = "import sys, lab.cli.play.playing, lab.cli.project.doctor, lab.runner.worker; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True)
    assert not {"docker", "toxiproxy", "requests"} & set(loaded.stdout.split())
