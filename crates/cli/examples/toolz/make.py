"""Runs the tests of toolz on one seeded change after another. Run it in this folder.

It needs `pip install toolz==1.0.0 pytest`, and changes only a copy of the package.
"""

import csv
import difflib
import gzip
import importlib.util
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

BUILDS = 61
MODULES = ["itertoolz", "functoolz", "dicttoolz", "recipes"]
# Each is a slip that a person might make. Some break nothing.
SLIPS = [(" is not ", " is "), (" == ", " != "), ("if not ", "if "), (" + ", " - "), ("return ", "")]


def edits(package: Path) -> list[tuple[Path, int, str]]:
    """Every line of code that a slip applies to, with the line that it would become."""
    found = []
    for module in MODULES:
        path = package / f"{module}.py"
        is_in_docstring = False
        for number, line in enumerate(path.read_text().splitlines(keepends=True)):
            is_in_docstring ^= line.count('"""') == 1
            if not is_in_docstring and '"""' not in line and "#" not in line:
                found += [(path, number, line.replace(old, new, 1)) for old, new in SLIPS if old in line]
    return found


def run_tests(root: Path) -> list[tuple[str, str, str]] | None:
    """Each test's name, verdict and duration. None if the change stops them from running at all."""
    command = [sys.executable, "-B", "-m", "pytest", "-q", "--tb=no", "--junitxml=report.xml", "toolz/tests"]
    try:
        if subprocess.run(command, cwd=root, capture_output=True, timeout=20).returncode > 1:
            return None
    except subprocess.TimeoutExpired:
        return None
    runs = []
    for case in ElementTree.parse(root / "report.xml").iter("testcase"):
        verdict = "pass" if case.find("failure") is None and case.find("error") is None else "fail"
        runs.append((f"{case.get('classname')}::{case.get('name')}", verdict, case.get("time", "")))
    return runs


def main(root: Path) -> None:
    spec = importlib.util.find_spec("toolz")
    assert spec and spec.origin, "install toolz first"
    shutil.copytree(Path(spec.origin).parent, root / "toolz", ignore=shutil.ignore_patterns("__pycache__"))
    changes = edits(root / "toolz")
    random.Random(0).shuffle(changes)

    rows: list[list[object]] = [["build", "test", "verdict", "duration", "changed_files", "changed_words"]]
    build = 0
    for path, number, line in changes:
        before = path.read_text().splitlines(keepends=True)
        after = [*before[:number], line, *before[number + 1 :]]
        path.write_text("".join(after))
        runs = run_tests(root)
        path.write_text("".join(before))
        if runs is None:
            continue
        name = f"toolz/{path.name}"
        diff = list(difflib.unified_diff(before, after, f"a/{name}", f"b/{name}"))
        # As git does, name the function that the hunk is in.
        heading = next(text for text in reversed(before[:number]) if re.match(r"def |class ", text))
        diff[2] = f"{diff[2].rstrip()} {heading}"
        build += 1
        if build < BUILDS:
            words = " ".join(re.findall(r"[A-Za-z_]\w+", "".join(diff[2:])))
            rows += [[build, *runs[0], name, words]] + [[build, *run, "", ""] for run in runs[1:]]
        elif any(verdict == "fail" for _, verdict, _ in runs):
            Path("change.diff").write_text("".join(diff))
            report = re.sub(r' hostname="[^"]*"', "", (root / "report.xml").read_text())
            Path("report.xml").write_text(report)
            break
    with gzip.open("history.csv.gz", "wt", newline="") as file:
        csv.writer(file).writerows(rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
