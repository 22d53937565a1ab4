"""Fetch the runners by package name, with mvn, pip and go, and install beamsum from its wheel.

Downloads are kept in the user's cache folder, and the environments in build/runners.
With --no-install it only fills the cache, so it can run beside other work in the checkout.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

FLINK = "apache-flink-libraries==1.20.5"
UV = "uv==0.13.15"
BEAM_GO = "github.com/apache/beam/sdks/v2/{}@v2.78.0"

CHECKOUT = Path(__file__).resolve().parent.parent
POM = CHECKOUT / "scripts" / "pom.xml"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "beamsum"
BUILD = CHECKOUT / "build" / "runners"
BIN = BUILD / "env" / "bin"  # for commands, workers and tests
GCP_BIN = BUILD / "gcp" / "bin"  # apart, because Google's libraries slow the start of every worker


def flink_jars() -> list[Path]:
    """Flink's own distribution, as its makers publish it for PyFlink."""
    lib = _python_package("flink", FLINK) / "pyflink" / "lib"
    return sorted([*lib.glob("flink-dist-*.jar"), *lib.glob("log4j-*.jar")])


def job_server_jars(runner: str) -> list[Path]:
    """Beam's runner for `flink` or `spark`, with the libraries that it needs."""
    maven = ["mvn", "--batch-mode", "--quiet", "--file", POM, f"-P{runner}", "-Dmaven.artifact.threads=8"]
    copy = [*maven, "dependency:copy-dependencies", "-DincludeScope=runtime"]
    jars = _cached(
        f"beam-{runner}", POM.read_text(), lambda folder: _run(*copy, f"-DoutputDirectory={folder}")
    )
    return sorted(jars.glob("*.jar"))


def prism() -> Path:
    return _go_program("go/cmd/prism")


def worker_boot() -> Path:
    """The entry point of Beam's Python images, which starts a worker process for a runner."""
    return _go_program("python/container")


def wheel() -> Path:
    return next((BUILD / "wheel").glob("*.whl"))


def install_beamsum(with_gcp: bool) -> None:
    """Build a wheel of the checkout as it is now, and install it in the environment of `BIN`."""
    print(f"Installing beamsum's wheel into {BUILD}", file=sys.stderr)
    shutil.rmtree(BUILD / "wheel", ignore_errors=True)
    _run(_uv(), "build", "--python", sys.executable, "--out-dir", BUILD / "wheel", CHECKOUT)
    for_checks = ["pytest", "psutil", "moto[s3]", "flask", "flask-cors"]
    _install(BIN, "--compile-bytecode", f"{wheel()}[aws]", *for_checks)
    if with_gcp:
        _install(GCP_BIN, f"{wheel()}[gcp]")


def fetch(runners: Collection[str], install: bool = True) -> None:
    """Fetch all that these runners need. The package clients mostly wait, so they run side by side."""
    by_client: list[list[Callable[[], object]]] = [
        [partial(install_beamsum, with_gcp="dataflow" in runners)] if install else [],
        [flink_jars] if "flink" in runners else [],
        [prism, worker_boot] if "prism" in runners else [worker_boot],
        [partial(job_server_jars, runner) for runner in ("flink", "spark") if runner in runners],
    ]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda steps: [step() for step in steps], by_client))


def _install(programs: Path, *arguments: str) -> None:
    _run(_uv(), "venv", "--allow-existing", "--python", sys.executable, programs.parent)
    # Beam runs pip when it submits a job, and when it starts a worker.
    flags = ["--python", programs / "python", "--constraint", CHECKOUT / "constraints.txt"]
    _run(_uv(), "pip", "install", *flags, "--reinstall-package", "beamsum", "pip", *arguments)


def _uv() -> Path:
    return _python_package("uv", UV) / "bin" / "uv"


def _python_package(name: str, requirement: str) -> Path:
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", requirement, "--target"]
    return _cached(name, requirement, lambda folder: _run(*pip, folder))


def _go_program(package: str) -> Path:
    name, path = Path(package).name, BEAM_GO.format(package)
    return _cached(name, path, lambda folder: _run("go", "install", path, GOBIN=str(folder))) / name


def _cached(name: str, recipe: str, fill: Callable[[Path], None]) -> Path:
    """A folder that is filled once for each recipe. It gets its name only when it is whole."""
    folder = CACHE / f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}"
    if not folder.exists():
        print(f"Fetching {name} into {folder}", file=sys.stderr)
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            fill(Path(scratch) / name)
            (Path(scratch) / name).rename(folder)
    return folder


def _run(*command: str | Path, **variables: str) -> None:
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")


if __name__ == "__main__":
    fetch(["flink", "spark", "prism", "dataflow"], install="--no-install" not in sys.argv)
