"""The picture of the ratios to the peers."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from .report import Target, number


def draw(targets: list[Target], path: Path) -> bool:
    """False if the run had no peers."""
    races = [target for target in reversed(targets) if target.is_peer]
    if not races:
        return False
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "entaildb"})
    figure = Figure(figsize=(8, 0.55 * len(races) + 1), layout="constrained")
    axes = figure.subplots()
    labels = [f"{it.job}\n{it.ours}; {it.other}" for it in races]
    colors = ["#3b7dd8" if it.met else "#d9822b" for it in races]
    bars = axes.barh(labels, [it.measured for it in races], color=colors, height=0.6)
    axes.bar_label(
        bars, [f"{number(it.measured)}×" for it in races], label_type="center", color="white"
    )
    axes.scatter(
        [it.goal for it in races],
        labels,
        marker="|",
        s=600,
        color="black",
        label="target",
        zorder=3,
    )
    axes.set_xlabel("times as fast as the peer")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, markerscale=0.5)
    figure.savefig(path, metadata={"Date": None})
    return True
