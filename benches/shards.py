"""Time a search whole and in shards, one thread at a time. Arguments after -- go to `levin solve`."""

import argparse
import json
import statistics
from tempfile import TemporaryDirectory

from measure import measure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--levin", default="target/release/levin")
    parser.add_argument("--shards", type=int, default=16)
    parser.add_argument("solve", nargs="+")
    arguments = parser.parse_args()
    count: int = arguments.shards

    def solve(*flags: str) -> tuple[float, tuple[object, ...]]:
        run = measure([arguments.levin, "solve", *arguments.solve, "--threads=1", "--json", *flags], 3600)
        if run.exit_code not in (0, 1):
            raise SystemExit(run.complaint)
        report = json.loads(run.stdout)
        return run.seconds, (report["status"], report["program"], report["phase"])

    whole, answer = solve()
    with TemporaryDirectory() as folder:
        files = [f"{folder}/{k}" for k in range(count)]
        times = [solve(f"--shard={k + 1}/{count}", "--checkpoint", files[k])[0] for k in range(count)]
        merging, merged = solve("--merge", *files)
    if merged != answer:
        raise SystemExit(f"the shards give {merged}, and the whole {answer}")
    print(f"whole {whole:.1f} s, shards from {min(times):.1f} to {max(times):.1f} s, merge {merging:.3f} s")
    print(f"slowest / mean {max(times) / statistics.mean(times):.2f}, all / whole {sum(times) / whole:.2f}")


if __name__ == "__main__":
    main()
