"""Keeps Temporal, the worker and the bot running. It is always resident, so it uses only the standard library."""

import json
import logging
import os
import select
import signal
import socket
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from workers import logs
from workers.supervisor_child import Child
from workers.supervisor_stalls import Stalls

PULSE_SECONDS = 5.0
STALL_SECONDS = 30.0
GRACE_SECONDS = 6.0
RELOAD = signal.SIGUSR1  # stop everything and start again from the code now on disk
STOP = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


class Supervisor:
    def __init__(
        self,
        run: Path,
        children: list[Child],
        secrets: Sequence[str],
        pulse: float = PULSE_SECONDS,
        stall_seconds: float = STALL_SECONDS,
        temporal: str = "",
    ) -> None:
        self.run, self.children, self.pulse = run, children, pulse
        self.stalls = Stalls(run, children, stall_seconds, temporal)
        logging.raiseExceptions = False  # a full disk must not fill the terminal with tracebacks
        self.has_chat = any(child.on_terminal for child in children)
        self.raw = logs.Redacting(lambda: secrets, "%(message)s")
        self.log = logs.to_file(run / "logs" / "supervisor.log", logs.Redacting(self.raw.secrets))
        self.files = {
            child.name: logs.to_file(run / "logs" / f"{child.name}.log", self.raw)
            for child in children
            if not child.on_terminal
        }
        self.ending: int | None = None
        self.status = 0
        self.alarm = self._listen_for_signals()

    def supervise(self) -> int:
        """Run until told to stop or the chat ends, then stop every child. Returns the exit status."""
        notify_systemd("READY=1")
        next_check = next_look = 0.0
        while self.ending is None:
            self._replace_database_if_asked()
            self._start_those_due()
            if time.monotonic() >= next_look:
                self._replace_those_stalled()
                next_look = time.monotonic() + self.stalls.pause()
            if time.monotonic() >= next_check:
                self._end_those_hung()
                if not self.stalls.is_stalled:
                    notify_systemd("WATCHDOG=1")
                next_check = time.monotonic() + self.pulse
            starts = (child.start_at for child in self.children if not child.process)
            self._wait(min([next_check, next_look, *starts]))
        # Temporal goes last, so that the worker can still hand back what it holds.
        self._stop([child for child in self.children if child.name != "temporal"], GRACE_SECONDS)
        self._stop(self.children, GRACE_SECONDS / 2)
        (self.run / "pids.json").unlink(missing_ok=True)
        self.log.info("Stopped.")
        return self.status

    def _listen_for_signals(self) -> int:
        """A descriptor that becomes readable on any signal, so that a death is seen at once."""
        alarm, bell = os.pipe()
        os.set_blocking(bell, False)
        signal.set_wakeup_fd(bell, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        for number in (*STOP, RELOAD):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # respect nohup
                signal.signal(number, lambda received, _: setattr(self, "ending", received))
        return alarm

    def _start_those_due(self) -> None:
        due = [child for child in self.children if not child.process and child.start_at <= time.monotonic()]
        for child in due:
            self.log.info("Started %s as process %d.", child.name, child.start().pid)
        if due:
            self._record_pids()

    def _replace_database_if_asked(self) -> None:
        """After a `forget`. The worker goes too: it sets the namespace up, and rebuilds from the ledger."""
        if not os.access(self.run, os.W_OK):  # it would fail, and end them again at each look
            return
        for owner in (child for child in self.children if child.is_to_get_new_database):
            for child in self.children:
                if child is owner or child.name == "worker":
                    child.end()
            try:
                owner.remove_database()
            except OSError as error:
                self._tell(f"Could not replace {owner.database}: {error.strerror}.")

    def _record_pids(self) -> None:
        pids = {child.name: child.process.pid for child in self.children if child.process}
        with suppress(OSError):  # a full disk must not end the supervisor
            draft = self.run / "pids.json.new"
            draft.write_text(json.dumps({"supervisor": os.getpid(), **pids}))
            draft.replace(self.run / "pids.json")

    def _replace_those_stalled(self) -> None:
        before = self.stalls.problems[:1]
        for child, cause in self.stalls.look():
            self._tell(f"{cause} Replacing the {child.name} process.")
            self._restart(child.name)
        now = self.stalls.problems[:1]
        if now != before and self.stalls.looks > 1:
            notify_systemd(f"STATUS={now[0].text if now else 'Strix is running.'}")
        if before and before[0].part == "storage" and not (now and now[0].part == "storage"):
            for child in self.children:  # what kept it from starting is over
                child.start_at = child.deaths = 0

    def _end_those_hung(self) -> None:
        """Catches a part that hangs before it has written a pulse that can be judged."""
        for child in self.children:
            if (
                child.is_hung()
                and child.process
                and self.stalls.pulses_work
                and not self.stalls.has_reported(child)
            ):
                self._tell(f"The {child.name} process has stopped responding; ending it.")
                child.process.kill()

    def _wait(self, until: float) -> None:
        """Sleep until then, or until there is output, a signal or a death to deal with."""
        outputs = [child.process.stdout for child in self.children if child.process and child.process.stdout]
        readable, _, _ = select.select([self.alarm, *outputs], [], [], max(0, until - time.monotonic()))
        if self.alarm in readable:
            os.read(self.alarm, 4096)
        for child in self.children:
            status = child.process.poll() if child.process else None
            self._copy_output(child)
            if status is not None:
                self._note_death(child, status)

    def _copy_output(self, child: Child) -> None:
        for line in child.read_lines():
            self.files[child.name].info(line)
            if not self.has_chat and self.ending is None and logs.NOTABLE.match(line):
                self._print(line[:500])

    def _note_death(self, child: Child, status: int) -> None:
        pause = child.bury(status)
        if self.ending is not None:
            return
        if child.on_terminal:
            self.ending, self.status = signal.SIGTERM, 1 if status else 0
            return
        self._record_pids()
        if child.is_damaged:
            child.set_database_aside()
            self._tell(
                f"{child.database} was damaged and is set aside. Reminders and jobs are being rebuilt from "
                "the ledger; only the pages of past runs are gone."
            )
        if child.database and not os.path.exists(child.database):
            self._restart("worker")  # it sets the namespace up when it starts
        cause = f"signal {-status}" if status < 0 else f"status {status}: {child.last_line[:400]}"
        when = f"in {pause:g} s" if pause else "now"
        log = self.run / "logs" / f"{child.name}.log"
        self._tell(f"The {child.name} process ended ({cause}). Starting it again {when}; its log is {log}.")

    def _restart(self, name: str) -> None:
        for child in self.children:
            if child.name == name and child.process:
                child.process.kill()

    def _stop(self, children: list[Child], grace: float) -> None:
        for number, patience in ((signal.SIGTERM, grace), (signal.SIGKILL, 5.0)):
            for child in children:
                if child.process:
                    child.process.send_signal(number)
            deadline = time.monotonic() + patience
            while any(child.process for child in children) and time.monotonic() < deadline:
                self._wait(deadline)

    def _tell(self, text: str) -> None:
        self.log.warning(text)
        self._print(text)

    def _print(self, text: str) -> None:
        with suppress(OSError):  # the terminal may be gone
            print(self.raw.redact(text), file=sys.stderr, flush=True)


def notify_systemd(state: str) -> None:
    """The sd_notify protocol; does nothing outside a systemd unit."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.setblocking(False)
            channel.sendto(state.encode(), "\0" + address[1:] if address[0] == "@" else address)
