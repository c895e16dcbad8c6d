"""Making a project's truth with the compiler of its language."""

import tempfile
from pathlib import Path

from . import listing, python, rust, typescript
from .projects import Project
from .tools import run
from .truth import Index, Truth, draw


def make_truth(project: Project, repository: Path, tools: Path) -> Truth:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve() / project.name
        run("git", "clone", "-q", repository, root, cwd=root.parent)
        return draw(index(project, root, tools), seed=project.name)


def index(project: Project, root: Path, tools: Path) -> Index:
    match project.language:
        case "TypeScript":
            return typescript.index(root, tools, project.libraries)
        case "Python":
            return python.index(root, tools)
        case "Go":
            return listing.index_go(root)
        case "Java":
            return listing.index_java(root, project.libraries)
        case "Rust":
            return rust.index(root, tools)
    raise ValueError(f"there is no indexer for {project.language}")
