"""Flink, Spark and Prism on loopback, each as a context manager."""

import contextlib
import itertools
import json
import os
import shlex
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import downloads
import psutil
import requests

HOST = "127.0.0.1"
START_SECONDS = 300
# Below the range from which the system hands out ports, so none is taken between our choice and its use.
_PORTS = itertools.count(20_000 + os.getpid() % 500 * 20)

_OPENED = ["lang", "lang.invoke", "io", "net", "nio", "util", "util.concurrent", "util.concurrent.atomic"]
_JAVA = [
    "java",
    *(f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in _OPENED),
    "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
    "-XX:+UseSerialGC",  # with the next, far less CPU time for short jobs on few cores
    "-XX:TieredStopAtLevel=1",
    "-Xmx1g",
]
_LOG4J = """\
rootLogger.level = INFO
rootLogger.appenderRef.console.ref = console
appender.console.name = console
appender.console.type = Console
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = %d{HH:mm:ss} %p %c{1} %m%n
"""
# Beam's boot program writes into its working folder, so each worker gets a folder of its own.
_WORKER = """\
#!/bin/sh
cd "$(mktemp -d {folder}/worker.XXXXXX)" || exit
export PATH={bin}:"$PATH" RUN_PYTHON_SDK_IN_DEFAULT_ENVIRONMENT=1 OPENBLAS_NUM_THREADS=1
exec {boot} --semi_persist_dir="$PWD" "$@" > worker.log 2>&1
"""


def wait_until(condition: Callable[[], Any], what: str, seconds: float = START_SECONDS) -> Any:
    """The first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}.")
        time.sleep(0.2)
    return value


def free_port() -> int:
    return next(port for port in _PORTS if not listens(port))


def listens(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((HOST, port)) == 0


class Cluster:
    """A runner's processes, as a context manager. `flags` are the Beam options that send a job there."""

    flags: list[str]

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.processes: dict[str, subprocess.Popen] = {}

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for name in list(self.processes):
            self.kill(name)

    def start(self) -> None:
        raise NotImplementedError

    def spawn(self, name: str, *command: object) -> None:
        with open(self.folder / f"{name}.log", "ab") as log:
            self.processes[name] = subprocess.Popen(
                [str(part) for part in command],
                cwd=self.folder,
                env=os.environ | {"SPARK_LOCAL_IP": HOST, "NO_GCE_CHECK": "true"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def spawn_java(self, name: str, jars: list[Path], *arguments: object) -> None:
        logging = self.folder / "log4j2.properties"
        logging.write_text(_LOG4J)
        settings = [f"-Dlog4j2.configurationFile={logging}", f"-Djava.io.tmpdir={self.folder}"]
        self.spawn(name, *_JAVA, *settings, "-cp", os.pathsep.join(map(str, jars)), *arguments)

    def kill(self, name: str) -> None:
        """End a process and its workers with no warning, as the loss of their machine would."""
        process = self.processes.pop(name)
        with contextlib.suppress(psutil.NoSuchProcess):
            parent = psutil.Process(process.pid)
            parent.suspend()  # or it might start a worker between the listing and the killing
            for member in [parent, *parent.children(recursive=True)]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()

    def await_start(self, condition: Callable[[], Any], what: str) -> None:
        def started() -> Any:
            for name, process in self.processes.items():
                if process.poll() is not None:
                    raise RuntimeError(
                        f"{name} stopped:\n{(self.folder / f'{name}.log').read_text()[-4000:]}"
                    )
            return condition()

        wait_until(started, what)

    def start_job_server(self, jars: list[Path], *arguments: object) -> str:
        port = free_port()
        ports = [f"--job-host={HOST}", f"--job-port={port}", "--artifact-port=0", "--expansion-port=0"]
        self.spawn_java(
            "job-server", jars, *arguments, *ports, f"--artifacts-dir={self.folder / 'artifacts'}"
        )
        self.await_start(lambda: listens(port), "the job server")
        return f"--job_endpoint={HOST}:{port}"

    def worker_flags(self) -> list[str]:
        paths = {"folder": self.folder, "bin": downloads.BIN, "boot": downloads.worker_boot()}
        script = self.folder / "worker.sh"
        script.write_text(_WORKER.format(**{name: shlex.quote(str(path)) for name, path in paths.items()}))
        script.chmod(0o755)
        return [
            "--environment_type=PROCESS",
            f"--environment_config={json.dumps({'command': str(script)})}",
            "--environment_cache_millis=30000",  # or each stage starts Python again
            "--sdk_location=container",
        ]


class Flink(Cluster):
    """A job manager, two task managers of one slot each, and Beam's job server."""

    def start(self) -> None:
        self.rest_port = free_port()
        # Beam keeps a Python worker between stages only if its jars are on Flink's own class path.
        self._jars = downloads.flink_jars() + downloads.job_server_jars("flink")
        settings = {
            "jobmanager.rpc.address": HOST,
            "jobmanager.rpc.port": free_port(),
            "jobmanager.bind-host": HOST,
            "taskmanager.host": HOST,
            "taskmanager.bind-host": HOST,
            "rest.address": HOST,
            "rest.bind-address": HOST,
            "rest.port": self.rest_port,
            "taskmanager.numberOfTaskSlots": 1,
            # Flink's shell scripts would derive these from one total.
            "taskmanager.cpu.cores": 1,
            "taskmanager.memory.task.heap.size": "768m",
            "taskmanager.memory.task.off-heap.size": "256m",
            "taskmanager.memory.framework.heap.size": "128m",
            "taskmanager.memory.framework.off-heap.size": "128m",
            "taskmanager.memory.jvm-metaspace.size": "256m",
            "taskmanager.memory.jvm-overhead.min": "192m",
            "taskmanager.memory.jvm-overhead.max": "192m",
            "taskmanager.memory.managed.size": "512m",
            "taskmanager.memory.network.min": "128m",
            "taskmanager.memory.network.max": "128m",
            "classloader.resolve-order": "parent-first",
            "restart-strategy.type": "fixed-delay",
            "restart-strategy.fixed-delay.attempts": 10,
            "restart-strategy.fixed-delay.delay": "3s",
            "heartbeat.interval": "1s",  # a dead process is noticed after two refused heartbeats
            "pekko.ask.timeout": "60s",
            "heartbeat.timeout": "120s",  # a process that is only short of CPU is not taken for dead
        }
        (self.folder / "config.yaml").write_text(
            "".join(f"{key}: {value}\n" for key, value in settings.items())
        )
        self._spawn_flink("job-manager", "entrypoint.StandaloneSessionClusterEntrypoint")
        self.add_task_manager("task-manager-1")
        self.add_task_manager("task-manager-2")
        endpoint = self.start_job_server(
            self._jars,
            "org.apache.beam.runners.flink.FlinkJobServerDriver",
            f"--flink-master={HOST}:{self.rest_port}",
        )
        self.await_start(
            lambda: listens(self.rest_port) and self.get("overview").get("taskmanagers") == 2, "Flink"
        )
        self.flags = ["--runner=FlinkRunner", endpoint, "--parallelism=2", *self.worker_flags()]

    def add_task_manager(self, name: str) -> None:
        self._spawn_flink(name, "taskexecutor.TaskManagerRunner", "-D", f"taskmanager.resource-id={name}")

    def get(self, path: str) -> Any:
        """An answer of Flink's REST interface."""
        with requests.Session() as session:
            session.trust_env = False  # no proxy
            return session.get(f"http://{HOST}:{self.rest_port}/{path}", timeout=START_SECONDS).json()

    def steps_of_last_job(self) -> list[dict[str, Any]]:
        """Each has a `name`, and `subtasks` with their `taskmanager-id`, `attempt` and `metrics`."""
        job = max(self.get("jobs/overview")["jobs"], key=lambda job: job["start-time"])["jid"]
        return [self.get(f"jobs/{job}/vertices/{step['id']}") for step in self.get(f"jobs/{job}")["vertices"]]

    def _spawn_flink(self, name: str, main: str, *arguments: str) -> None:
        main = f"org.apache.flink.runtime.{main}"
        self.spawn_java(name, self._jars, main, "--configDir", self.folder, *arguments)


class Spark(Cluster):
    """Beam's job server, with Spark in local mode on two threads."""

    def start(self) -> None:
        endpoint = self.start_job_server(
            downloads.job_server_jars("spark"),
            "-Dspark.ui.enabled=false",
            f"-Dspark.driver.host={HOST}",
            "org.apache.beam.runners.spark.SparkJobServerDriver",
            "--spark-master-url=local[2]",
        )
        self.flags = ["--runner=SparkRunner", endpoint, "--sdk_worker_parallelism=2", *self.worker_flags()]


class Prism(Cluster):
    """Beam starts and stops Prism itself, and runs the workers as threads of the command."""

    def start(self) -> None:
        self.flags = ["--runner=PrismRunner", f"--prism_location={downloads.prism()}"]


CLUSTERS = {"flink": Flink, "spark": Spark, "prism": Prism}
