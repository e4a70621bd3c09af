"""Checks the kernels of a range of seeds, and prints each that fails with its source."""

import argparse
import json
import os
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from tests.generated.checks import check, source_of
from tests.generated.examining import BATCH, Examiner, Verdict
from tests.generated.kernels import generate

_own = threading.local()


def _examine(seeds):
    if not hasattr(_own, "examiner"):
        _own.examiner = Examiner(check)
    return _own.examiner.verdicts(seeds)


def _passed_before(record):
    lines = record.read_text().splitlines() if record and record.exists() else []
    verdicts = (Verdict(**json.loads(line)) for line in lines if line.endswith("}"))
    return {it.seed: it for it in verdicts if not it.failure}


def _summary(verdicts, wanted):
    failed, slowest = [it.seed for it in verdicts if it.failure], max(verdicts, key=lambda it: it.seconds)
    mean = sum(it.seconds for it in verdicts) / len(verdicts)
    return (
        f"{len(verdicts):,} of {wanted:,} checked, {len(failed)} failed{f' {failed[:20]}' * bool(failed)}. "
        f"Processor time: {mean:.2f} s a kernel, and at most {slowest.seconds:.1f} s (seed {slowest.seed})"
    )


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.generated", description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, nargs="?", default=1, help="how many seeds")
    parser.add_argument("--jobs", type=int, default=1, help="how many kernels to check at once")
    parser.add_argument("--record", type=Path, help="a file of verdicts; seeds that passed there are skipped")
    options = parser.parse_args()
    if options.first < 0 or options.count < 1 or options.jobs < 1:
        parser.error("seeds start at 0, and it takes at least one seed and one job")

    seeds, passed = range(options.first, options.first + options.count), _passed_before(options.record)
    verdicts, left = [passed[it] for it in seeds if it in passed], [it for it in seeds if it not in passed]
    with tempfile.TemporaryDirectory(prefix="hetero-lab-", ignore_cleanup_errors=True) as scratch:
        # No kernel comes twice, so they would only crowd the user's caches.
        os.environ.update(HETERO_LAB_CACHE=scratch, POCL_CACHE_DIR=scratch, POCL_KERNEL_CACHE="0")
        pool = ThreadPoolExecutor(options.jobs)
        try:
            for batch in pool.map(_examine, [left[at : at + BATCH] for at in range(0, len(left), BATCH)]):
                verdicts += batch
                for it in (it for it in batch if it.failure):
                    print(f"Seed {it.seed} failed.\n{it.failure}\n{source_of(generate(it.seed))}")
                if options.record:
                    with options.record.open("a") as file:
                        # The first newline ends any line that an interruption cut short.
                        file.write("".join(f"\n{json.dumps(asdict(it))}" for it in batch))
                print(_summary(verdicts, len(seeds)), flush=True)
        finally:
            pool.shutdown(cancel_futures=True)
    if not left:
        print(_summary(verdicts, len(seeds)))
    return any(it.failure for it in verdicts)


if __name__ == "__main__":
    sys.exit(main())
