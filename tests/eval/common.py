"""What both benchmarks share: pinned throwaway checkouts, case lists, ctags and tables."""

import argparse
import contextlib
import csv
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
NOT_DEFINITIONS = {"package", "packageName", "namespace", "module", "implementation", "alias", "unknown"}


def arguments(doc):
    parser = argparse.ArgumentParser(description=doc)
    parser.add_argument("--split", type=Path, default=HERE, help="folder with repos.tsv and the case lists")
    parser.add_argument("--only", nargs="+", metavar="REPO", help="run these projects only")
    parser.add_argument("--init", help="command run once in each project")
    parser.add_argument("--log", type=Path, help="write one JSON line per case, output included")
    return parser


def repos_dir():
    return Path(os.environ.get("REPOS") or sys.exit("set REPOS to the corpus directory")).resolve()


def read_tsv(path):
    with open(path, encoding="utf-8", newline="") as f:
        return list(csv.DictReader(f, delimiter="\t", quoting=csv.QUOTE_NONE))


def output(*argv, cwd):
    done = subprocess.run(argv, cwd=cwd, capture_output=True)
    if done.returncode:
        sys.exit(f"{argv[0]} failed in {cwd}\n{done.stderr.decode(errors='replace')}")
    return done.stdout.decode(errors="replace")


class Project:
    """A throwaway clone of REPOS/<name> at its pinned commit, with a throwaway HOME."""

    def __init__(self, repo, tmp, corpus=None):
        self.root, self.home = tmp / repo["name"], tmp / "home"
        self.home.mkdir()
        output("git", "clone", "-qsn", (corpus or repos_dir()) / repo["name"], self.root, cwd=tmp)
        output("git", "checkout", "-qB", "main", repo["commit"], cwd=self.root)
        self.files = set(output("git", "ls-files", "-z", cwd=self.root).split("\0")[:-1])

    def tool(self, command, stdin=b"", check=False):
        """Runs a command of the tool under test, in a bare environment."""
        env = {"PATH": os.environ["PATH"], "HOME": str(self.home), "CLAUDE_PROJECT_DIR": str(self.root)}
        done = subprocess.run(
            command, shell=True, cwd=self.root, env=env, input=stdin, capture_output=True, timeout=600
        )
        if check and done.returncode:
            sys.exit(f"{command}: exit {done.returncode}\n{done.stderr.decode(errors='replace')}")
        return done.stdout.decode(errors="replace")

    def tags(self, paths):
        text = output(
            "ctags",
            "--options=NONE",
            "--output-format=json",
            "--fields=+n",
            "--extras=-{anonymous}",
            "-f",
            "-",
            *paths,
            cwd=self.root,
        )
        return [t for t in map(json.loads, text.split("\n")[:-1]) if t["_type"] == "tag"]


@contextlib.contextmanager
def checkout(repo):
    with tempfile.TemporaryDirectory() as tmp:
        yield Project(repo, Path(tmp).resolve())


def evaluate(args, case_file, run):
    """Collects run(project, cases) over every project of the split."""
    cases, results = read_tsv(args.split / case_file), []
    for repo in read_tsv(args.split / "repos.tsv"):
        mine = [c for c in cases if c["repo"] == repo["name"]]
        if mine and (not args.only or repo["name"] in args.only):
            with checkout(repo) as project:
                results += run(project, mine)
    if args.log:
        args.log.write_text("".join(json.dumps(r) + "\n" for r in results))
    return results


def groups(results, key):
    return [(k, [r for r in results if r[key] == k]) for k in sorted({r[key] for r in results})]


def table(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |")
