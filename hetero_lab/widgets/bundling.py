"""Bundles the modules in static/ with deno. Run it after changing one: `make bundles`.

A notebook has no URL to import modules from, so it needs one script. The bundles are committed, so that
installing takes no bundler.
"""

import hashlib
import subprocess
import sys
from pathlib import Path

SOURCES = Path(__file__).with_name("static")
BUNDLES = Path(__file__).with_name("bundles")
ENTRIES = ("app.js", "saved.js")


def banner() -> str:
    """A bundle's first line. It tells a stale one without running the bundler, whose output may change."""
    texts = (path.read_text(encoding="utf-8") for path in sorted(SOURCES.glob("*.js")))
    digest = hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
    return f"// Made by hetero_lab/widgets/bundling.py from static/ ({digest}). Do not edit.\n"


def main() -> None:
    for entry in ENTRIES:
        command = [sys.executable, "-m", "deno", "bundle", "--quiet", "--platform=browser", "--minify", entry]
        done = subprocess.run(command, cwd=SOURCES, stdout=subprocess.PIPE, encoding="utf-8", check=True)
        (BUNDLES / entry).write_text(banner() + done.stdout, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
