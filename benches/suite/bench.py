"""Building, running and timing the programs, and making their inputs."""

import json
import os
import platform
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .report import Report

ROOT = Path(__file__).resolve().parents[2]
Argument = str | int | Path


def build() -> dict[str, Path]:
    """The command, the harness and the Python module, by name. One build shares the work."""
    command = "cargo build --release --locked --workspace --lib --bin entaildb --bench harness"
    flags = [*command.split(), "--message-format=json-render-diagnostics"]
    extension = os.environ | {"PYO3_BUILD_EXTENSION_MODULE": "1", "PYO3_PYTHON": sys.executable}
    output = subprocess.check_output(flags, cwd=ROOT, env=extension, text=True)
    return {
        it["target"]["name"]: Path(it["executable"] or it["filenames"][0])
        for it in map(json.loads, output.splitlines())
        if it.get("executable") or it.get("target", {}).get("kind") == ["cdylib"]
    }


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def agree(what: str, ours: object, theirs: object) -> None:
    if ours != theirs:
        raise SystemExit(f"answers differ on {what}: {ours} against {theirs}")


def size(path: Path) -> int:
    return sum(file.stat().st_size for file in path.rglob("*") if file.is_file())


@dataclass
class Usage:
    seconds: float
    peak_heap: int


class Bench:
    def __init__(self, work: Path, lines: int, real: list[Path] | None) -> None:
        work.mkdir(parents=True, exist_ok=True)
        self.work, self.lines, self.real, self.report = work, lines, real, Report()
        built = build()
        self.harness_path, self.program = built["harness"], built["entaildb"]
        self.module = built["entaildb_native"]
        self.text: Path | None = None
        self.pairs: Path | None = None
        self.judged: Path | None = None
        self.torch: Path | None = None
        self.documents: Path | None = None
        self.graphs: list[Path] = []
        self.stores: dict[int, Path] = {}
        print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, {lines:,} lines")

    def command(self, *arguments: Argument) -> list[str]:
        return [str(it) for it in (self.program, *arguments)]

    def output(self, *arguments: Argument) -> str:
        return subprocess.check_output(self.command(*arguments), text=True)

    def time(self, *arguments: Argument, stdin: str = "", stdout: Path | None = None) -> float:
        """The seconds that a whole process takes. Its output goes to `stdout`, or nowhere."""
        with open(stdout or os.devnull, "wb") as out:
            start = time.perf_counter()
            ran = subprocess.run(
                self.command(*arguments), input=stdin.encode(), stdout=out, stderr=subprocess.PIPE
            )
        if ran.returncode:
            raise SystemExit(f"{arguments} failed: {ran.stderr.decode()}")
        return time.perf_counter() - start

    def usage(self, *arguments: Argument) -> Usage:
        """Also samples the process's resident anonymous memory, which leaves out mapped files."""
        start, peak = time.perf_counter(), 0
        with subprocess.Popen(self.command(*arguments), stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
                sizes = (int(line.split()[1]) for line in status if line.startswith("RssAnon"))
                peak = max(peak, next(sizes, 0) * 1024)
                time.sleep(0.005)
        agree(f"the exit code of {arguments}", process.returncode, 0)
        return Usage(time.perf_counter() - start, peak)

    def peak_memory(self, *arguments: Argument) -> int:
        """The most resident bytes, mapped files included, as last seen before the process ends."""
        peak = 0
        with subprocess.Popen(self.command(*arguments), stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
                peak = next((int(it.split()[1]) for it in status if it.startswith("VmHWM")), peak)
                time.sleep(0.002)
        return peak * 1024

    def harness(self, *arguments: Argument) -> Any:
        return json.loads(
            subprocess.check_output([str(it) for it in (self.harness_path, *arguments)])
        )

    def stats(self, store: Path) -> Any:
        return json.loads(self.output("stats", store, "--json"))

    def generated(self, lines: int, *flags: Argument) -> Path:
        path = self.work / "".join(map(str, ("input-", lines, *flags)))
        if not path.exists():
            self.harness("generate", self.work / "unfinished", lines, *flags)
            (self.work / "unfinished").rename(path)
        return path

    def queries(self, lines: int = 1_000_000, *flags: Argument) -> Path:
        return self.generated(lines, "--queries", "--seed", 2, *flags)

    def small_loads(self, count: int, lines: int) -> list[Path]:
        return [self.generated(lines, "--seed", 100 + seed) for seed in range(count)]

    def fresh(self, name: str = "scratch") -> Path:
        """A path with nothing at it, once the disk has finished with what was there."""
        shutil.rmtree(self.work / name, ignore_errors=True)
        os.sync()
        return self.work / name

    def store(self, lines: int | None = None) -> Path:
        """A loaded store, which the caller must not change."""
        lines = lines or self.lines
        if lines not in self.stores:
            self.stores[lines] = self.fresh(f"store-{lines}")
            self.time("load", self.stores[lines], self.generated(lines))
        return self.stores[lines]

    def own_store(self, lines: int | None = None) -> Path:
        """A loaded store that the caller may change."""
        store = self.fresh()
        self.time("load", store, self.generated(lines or self.lines))
        return store
