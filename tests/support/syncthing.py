"""Two real Syncthing instances, alone on the loopback of a network namespace."""

import re
import subprocess
import time

_CONFIG = """<configuration version="36">
  <folder id="threads" path="{folder}" rescanIntervalS="1" fsWatcherEnabled="false">
    <device id="{own}"/><device id="{other}"/><minDiskFree unit="%">0</minDiskFree><maxConflicts>10</maxConflicts>
  </folder>
  <device id="{own}"/>
  <device id="{other}"><address>tcp://127.0.0.1:{other_port}</address></device>
  <gui enabled="false"/>
  <options>
    <listenAddress>tcp://127.0.0.1:{port}</listenAddress>
    <globalAnnounceEnabled>false</globalAnnounceEnabled>
    <localAnnounceEnabled>false</localAnnounceEnabled>
    <relaysEnabled>false</relaysEnabled>
    <natEnabled>false</natEnabled>
    <urAccepted>-1</urAccepted>
    <crashReportingEnabled>false</crashReportingEnabled>
    <autoUpgradeIntervalH>0</autoUpgradeIntervalH>
    <startBrowser>false</startBrowser>
    <setLowPriority>false</setLowPriority>
    <reconnectionIntervalS>5</reconnectionIntervalS>
    <minHomeDiskFree unit="%">0</minHomeDiskFree>
  </options>
</configuration>
"""
_PORTS = (22001, 22002)


class Syncthing:
    """Shares the default roots of two machines, while `sync` runs."""

    def __init__(self, network, *machines):
        self.network, self.machines = network, machines
        network.sh(machines[0], "ip link set lo up")
        devices = []
        for machine in machines:
            said = network.sh(machine, "syncthing generate --home syncthing --no-default-folder --skip-port-probing")
            devices.append(re.search(r"(?:[A-Z0-9]{7}-){7}[A-Z0-9]{7}", said.stdout + said.stderr)[0])
        for number, machine in enumerate(machines):
            (folder := machine.threads.parent).mkdir(parents=True, exist_ok=True)
            ends = {"own": devices[number], "other": devices[1 - number]}
            ports = {"port": _PORTS[number], "other_port": _PORTS[1 - number]}
            (machine.home / "syncthing" / "config.xml").write_text(_CONFIG.format(folder=folder, **ends, **ports))

    def sync(self):
        running = [self._start(machine) for machine in self.machines]
        try:
            deadline = time.monotonic() + 120
            while len({_synced_files(machine) for machine in self.machines}) > 1:
                assert time.monotonic() < deadline, (self.machines[0].home / "syncthing.log").read_text()
                time.sleep(0.1)
        finally:
            for process in running:
                process.terminate()
            for process in running:
                process.wait()

    def _start(self, machine):
        serve = ["syncthing", "serve", "--home", machine.home / "syncthing", "--no-browser", "--no-restart"]
        with (machine.home / "syncthing.log").open("w") as log:
            return subprocess.Popen([*self.network.prefix, *serve], env=machine.env, stdout=log, stderr=log)


def _synced_files(machine):
    root = machine.threads.parent
    try:
        paths = [*root.glob("threads/*/*.jsonl"), *root.glob("tombstones/*.json")]
        return frozenset((path.relative_to(root), path.read_bytes()) for path in paths)
    except FileNotFoundError:
        return object()  # still changing
