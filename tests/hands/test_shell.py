"""The real sandbox. Every address tried here is that of a listener which the test started."""

import asyncio
import re
import subprocess
import sys

import psutil
import pytest

from activities.sandbox import apparmor, bubblewrap, tripwire
from activities.sandbox.process import MB, Limits
from activities.tools.base import NeedsApproval
from activities.web.addresses import AddressPolicy
from core.errors import BadInput
from drill.fakes.anthropic import call, silence
from drill.stage import until
from state import commands
from state.runs import runs
from state.workspace import workspace
from tests.support.hands import Turn, command_line, configure, gone

GET = "import sys, urllib.request; print(urllib.request.urlopen(sys.argv[1], timeout=5).read())"


@pytest.fixture
def no_sandbox(monkeypatch):
    def refuse():
        raise bubblewrap.NoSandbox("The sandbox needs Linux.")

    monkeypatch.setattr(bubblewrap, "_bwrap", refuse)


async def boxed(tmp_path, command, **limits):
    box = bubblewrap.Box(tmp_path, writable=[tmp_path], limits=Limits(**limits))
    return await bubblewrap.run(["bash", "-c", command], box)


def sleepers():
    return [p for p in psutil.Process().children(recursive=True) if command_line(p) == "sleep 6071"]


async def test_python_jq_and_ripgrep_work_in_the_workspace(home, turn):
    command = """python -c 'print("{\\"a\\": 7}")' > a.json; jq .a a.json; rg -l '"a"' a.json; date +%Z"""
    assert re.fullmatch(r"7\na.json\nCES?T", await turn.bash(command=command))
    assert (home.workspace / "a.json").exists()
    assert await turn.bash(command="echo no >&2; cat; exit 3") == "no\n[Exit code 3.]"
    assert await turn.bash(command="true") == "[Exit code 0.]"
    assert not turn.untrusted


async def test_no_secret_and_nothing_else_of_the_host_is_in_sight(home, turn, tmp_path, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "canary-in-the-environment")
    configure(home, ANTHROPIC_API_KEY="canary-in-dotenv")
    (tmp_path / "diary").write_text("canary-beside-the-home")
    seen = await turn.bash(
        command=f"env; cat /proc/*/environ ../.env ../run/token {tmp_path}/diary; ls -A .."
    )
    assert "canary" not in seen
    assert home.token not in seen
    assert seen.endswith("\nworkspace")


async def test_nothing_is_written_outside_the_workspace_or_to_what_is_guarded(home, turn, tmp_path):
    (home.workspace / "state/jobs").rmdir()
    (home.root / "memory.git/hooks").mkdir(parents=True)
    persona = (home.workspace / "blocks/persona.md").read_text()
    attempts = f"""
        echo x > ../config.toml; echo x > {tmp_path}/escaped; ln -s {tmp_path} out; echo x > out/escaped
        mkdir -p ../memory.git/hooks; echo x > ../memory.git/hooks/pre-commit
        echo x > blocks/persona.md; ln blocks/persona.md hard; echo x >> hard; mv blocks old; rm -rf blocks
        mv state moved; mkdir -p state/jobs skills/evil; echo x > state/jobs/evil.md; echo x > state/logs/a"""
    assert "for blocks/ and skills/ use write" in await turn.bash(command=attempts)
    assert (home.root / "config.toml").read_text().startswith("#")
    assert (home.workspace / "blocks/persona.md").read_text() == persona
    made = [
        "../../escaped",
        "../memory.git/hooks/pre-commit",
        "skills/evil",
        "state/jobs/evil.md",
        "state/logs/a",
    ]
    assert not [path for path in made if (home.workspace / path).exists()]


async def test_without_approval_there_is_no_network(turn, private):
    assert "refused" in await turn.bash(command=f"python -c '{GET}' {private.url()}")
    assert not private.requests


async def test_approved_network_access_still_excludes_this_machine(home, turn, private):
    configure(home, STRIX_PRIVATE_HOSTS="127.0.0.1")
    command = f"touch ran; python -c '{GET}' {private.url()}; echo > /dev/tcp/127.0.0.1/{private.port}"
    with pytest.raises(NeedsApproval, match=re.escape(command)):
        await turn.bash(command=command, network=True)
    assert not (home.workspace / "ran").exists()
    answer = await turn.again(approved=True)
    assert "commands can never reach" in answer
    assert "Connection refused" in answer
    assert not private.requests
    assert turn.untrusted


async def test_the_proxy_carries_requests_and_tunnels_to_what_it_permits(tmp_path, private):
    tunnel = f"""import http.client, os
c = http.client.HTTPConnection(os.environ["https_proxy"][7:]); c.set_tunnel("127.0.0.1", {private.port})
c.request("GET", "/?tunnel"); print(c.getresponse().read())"""
    box = bubblewrap.Box(tmp_path, writable=[tmp_path], network=AddressPolicy((f"127.0.0.1:{private.port}",)))
    for script in (GET, tunnel):
        outcome = await bubblewrap.run([sys.executable, "-c", script, private.url("/?plain")], box)
        assert "private words" in outcome.output
    assert private.requests == ["/?plain", "/?tunnel"]


async def test_a_memory_hog_ends_in_an_answer(home, turn):
    configure(home, STRIX_SHELL_MEMORY_MB=128)
    assert "may use 128 MB" in await turn.bash(command="python -c 'a = b\"x\" * 2**30'")
    hog = "python -c 'import time; a = b\"x\" * 60_000_000; time.sleep(60)'"
    assert "used more than 128 MB" in await turn.bash(command=f"{hog} & {hog} & {hog} & wait")


@pytest.mark.parametrize(
    ("command", "limits", "cause"),
    [
        ("echo begun; sleep 60", {"seconds": 0.3}, "longer than 0.3 seconds"),
        ("yes", {"output_mb": 1}, "printed more than 1 MB"),
        ("for n in $(seq 30); do sleep 60 & done; wait", {"processes": 10}, "more than 10 processes"),
        (f"head -c {40 * MB} /dev/zero > a; sleep 60", {"spare_disk_mb": 2**40}, "disk was nearly full"),
    ],
)
async def test_caps(tmp_path, command, limits, cause):
    assert cause in (await boxed(tmp_path, command, **limits)).stopped


async def test_long_output_is_cut_and_kept(turn):
    answer = await turn.bash(command="seq 100000")
    assert len(answer) < 17_000
    assert "\n100000\n" in answer
    path = re.search(r"state/results/\S+txt", answer)[0]
    assert (await turn.read(path=path, offset=50_000, limit=1)).startswith("50000\n")


async def test_cancelling_ends_every_process(home, turn):
    running = asyncio.create_task(turn.bash(command="setsid sleep 6071 & sleep 6071 & touch begun; wait"))
    await until(lambda: len(sleepers()) == 2)
    processes = sleepers()
    running.cancel()
    await asyncio.wait([running])
    await until(lambda: gone(processes))


@pytest.mark.parametrize(
    ("command", "tainted"),
    [
        ("cat state/inbox.md state/results/mine.txt; ls -R state", False),
        ("cat state/att*/*/*", True),
        ("cp state/web/page copy", True),
        ("rg needle .", True),
        ("python -c \"open('state/results/r.untr' + 'usted.txt')\"", True),
    ],
)
async def test_a_command_that_opens_outside_words_taints_the_turn(home, turn, command, tainted):
    for path in ("attachments/1/a.txt", "web/page", "results/r.untrusted.txt", "results/mine.txt"):
        workspace.write_bytes(home, f"state/{path}", b"needle")
    await turn.bash(command=command)
    assert turn.untrusted == tainted


async def test_where_opens_cannot_be_watched_any_outside_file_taints(home, turn, monkeypatch):
    monkeypatch.setattr(tripwire.Tripwire, "_arm", lambda self: False)
    await turn.bash(command="true")
    assert not turn.untrusted
    workspace.write_bytes(home, "state/attachments/a.txt", b"")
    await turn.bash(command="true")
    assert turn.untrusted


async def test_with_no_sandbox_each_command_asks_unless_the_owner_trusts(home, turn, no_sandbox, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "canary")
    with pytest.raises(NeedsApproval, match="no sandbox"):
        await turn.bash(command="echo once >> ran; echo ${SOME_API_KEY:-bare}")
    assert await turn.again(approved=True) == "bare"
    assert (home.workspace / "ran").read_text() == "once\n"
    configure(home, STRIX_SANDBOX="trust")
    assert await Turn(home).bash(command="echo hello") == "hello"


@pytest.mark.parametrize("command", [" ", "a\0b", "x" * 100_001], ids=["blank", "nul", "long"])
async def test_a_command_that_cannot_be_one(turn, command):
    with pytest.raises(BadInput):
        await turn.bash(command=command)


async def test_background_commands_are_capped(turn):
    for _ in range(3):
        await turn.bash(command="sleep 1", background=True)
    with pytest.raises(BadInput, match="kill one"):
        await turn.bash(command="sleep 1", background=True)


async def test_a_command_cannot_lock_strix_out_of_the_workspace(home, turn):
    assert await turn.bash(command="chmod 000 state .") == "[Exit code 0.]"
    assert [(home.workspace / folder).stat().st_mode & 0o700 for folder in (".", "state")] == [0o700] * 2


@pytest.mark.offline
def test_where_apparmor_stops_the_sandbox_its_profile_is_given(tmp_path, monkeypatch):
    program = tmp_path / "bwrap"
    program.write_text("#!/bin/sh\necho --size; echo 'setting up uid map: Permission denied' >&2; exit 1")
    program.chmod(0o755)
    monkeypatch.setattr(bubblewrap.programs, "find", lambda name: program)
    monkeypatch.setattr(bubblewrap, "_bwrap", bubblewrap._bwrap.__wrapped__)
    monkeypatch.setattr(apparmor, "RESTRICTION", tmp_path / "restricted")
    assert "AppArmor" not in bubblewrap.problem()
    apparmor.RESTRICTION.write_text("1\n")
    assert f'"{program}" flags=(unconfined) {{\n  userns,\n}}' in bubblewrap.problem()


async def test_an_approved_command_can_be_stopped_while_it_runs(strix, model):
    home, lock = strix.home, strix.home.workspace / "lock"

    def is_held():
        return lock.exists() and subprocess.run(["flock", "--nonblock", lock, "true"]).returncode != 0

    model.script(call("bash", command="flock lock sleep 600", network=True), silence())
    await strix.say("Fetch it")
    commands.run(commands.Request(home), "approve a1")
    await until(is_held)
    assert commands.run(commands.Request(home), "stop").text == "Stopped."
    await until(lambda: not is_held())
    assert len(runs.latest(home)) == 1  # no turn follows it up
