"""The projects of the benchmark. Nobody tunes on those that are held out, or reads their failures."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Project:
    name: str
    language: str
    held_out: bool = False
    # Packages that the compiler needs to follow the project's own types: from npm, or for Java from Debian.
    libraries: tuple[str, ...] = ()


REACT = "@types/react@18.2.79"
TLDRAW = tuple(f"@tldraw/{part}@2.0.2" for part in ("state", "store", "tlschema", "utils", "validate"))
PROJECTS = [
    Project("rxjs", "TypeScript"),
    Project("eslint", "TypeScript"),
    Project("lobe-chat", "TypeScript", libraries=(REACT, "zustand@4.5.5", "immer@10.1.1", "zod@3.23.8", "swr@2.2.5")),
    Project("flask", "Python"),
    Project("mkdocs", "Python"),
    Project("go-git", "Go"),
    Project("tokio", "Rust"),
    Project("junit4", "Java", libraries=("libhamcrest-java",)),
    Project("tldraw", "TypeScript", held_out=True, libraries=(REACT, *TLDRAW)),
    Project("query-core", "TypeScript", held_out=True),
    Project("httpx", "Python", held_out=True),
    Project("paramiko", "Python", held_out=True),
    Project("goldmark", "Go", held_out=True),
    Project("h2", "Rust", held_out=True),
    Project("jsoup", "Java", held_out=True, libraries=("junit5", "libjsr305-java", "libopentest4j-java")),
]
