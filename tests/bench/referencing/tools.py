"""Installing and running the indexers."""

import subprocess
import sys
from pathlib import Path

NPM_TOOLS = ("@sourcegraph/scip-typescript@0.4.0", "pyright@1.1.390")


def run(*argv: str | Path, cwd: Path) -> str:
    done = subprocess.run(argv, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        sys.exit(f"{argv[0]} failed in {cwd}\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def npm_install(packages: tuple[str, ...], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    run(
        "npm",
        "install",
        "--prefix",
        folder,
        "--ignore-scripts",
        "--legacy-peer-deps",
        "--no-audit",
        *packages,
        cwd=folder,
    )


def node_modules(tools: Path) -> Path:
    """Where the indexers from npm are, after installing them if need be."""
    if not (tools / "node_modules").is_dir():
        npm_install(NPM_TOOLS, tools)
    return tools / "node_modules"


def source_lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
