"""Collecting figures, and printing them as Markdown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(seconds: float) -> str:
    for unit, scale in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= scale:
            return f"{number(seconds / scale)} {unit}"
    return f"{number(seconds * 1e6)} µs"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |", flush=True)
    print()


@dataclass
class Target:
    job: str
    ours: str
    other: str
    measured: float
    goal: float
    at_least: bool
    unit: str = "×"
    is_peer: bool = False

    @property
    def met(self) -> bool:
        return self.measured >= self.goal if self.at_least else self.measured <= self.goal

    def cells(self) -> list[str]:
        goal = f"{'≥' if self.at_least else '≤'} {number(self.goal)}{self.unit}"
        verdict = "met" if self.met else "**missed**"
        return [self.job, self.ours, self.other, number(self.measured) + self.unit, goal, verdict]


@dataclass
class Report:
    targets: list[Target] = field(default_factory=list)

    def add(self, target: Target) -> None:
        self.targets.append(target)
        print(" · ".join(target.cells()), flush=True)

    def faster(
        self, job: str, ours: float, name: str, other: float, goal: float, peer: bool = True
    ) -> None:
        """Ours should take at most 1/goal of the other's seconds."""
        theirs = f"{name} {duration(other)}"
        self.add(Target(job, duration(ours), theirs, other / ours, goal, True, is_peer=peer))

    def within(self, job: str, ours: float, name: str, other: float, goal: float) -> None:
        """Ours should take at most goal times the other's seconds."""
        self.add(
            Target(job, duration(ours), f"{name} {duration(other)}", ours / other, goal, False)
        )

    def print_targets(self) -> None:
        print("\n## Targets\n")
        header = ["Job", "entaildb", "Against", "Measured", "Target", ""]
        table(header, (target.cells() for target in self.targets))
