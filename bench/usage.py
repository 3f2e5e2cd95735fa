"""What a process and all its descendants hold, read from /proc."""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Usage:
    megabytes: float  # Proportional set size, so that shared pages count once.
    descriptors: int


def process_tree(root: int) -> list[int]:
    children: dict[int, list[int]] = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            parent = int(stat.read_text(errors="replace").rpartition(") ")[2].split()[1])
        except (OSError, IndexError):
            continue
        children.setdefault(parent, []).append(int(stat.parent.name))
    tree = [root]
    for pid in tree:
        tree.extend(children.get(pid, []))
    return tree


def usage_of(root: int) -> Usage:
    kilobytes = descriptors = 0
    for pid in process_tree(root):
        try:
            size = re.search(r"^Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)
            descriptors += len(list(Path(f"/proc/{pid}/fd").iterdir()))
        except OSError:
            continue  # It has just ended.
        kilobytes += int(size[1]) if size else 0
    return Usage(kilobytes / 1024, descriptors)
