"""Runs the `beamsum` command on the local engine, and notes from Beam's insides what each step costs.

python benchmarks/digest_probe.py RESULT.json digest --input ...

For each fused step, the result has its CPU time, the bytes that it shuffles, the bytes under its largest key,
the bytes of the side inputs that it makes, and the process's peak memory so far.
"""

import json
import os
import resource
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from apache_beam.runners.portability.fn_api_runner import execution, fn_runner

from beamsum.pipelines import main

steps: defaultdict[str, Counter[str]] = defaultdict(Counter)
current = []


def watch(owner: type, name: str):
    """Replaces a method with the decorated function, which is given the original first."""

    def replace(function):
        original = getattr(owner, name)
        setattr(owner, name, lambda *arguments: function(original, *arguments))

    return replace


def size_of(value) -> int:
    """About as many bytes as a value takes in a shuffle. The engine keeps what Python made as bytes."""
    if isinstance(value, list | tuple):
        return sum(map(size_of, value))
    return len(value) if isinstance(value, bytes | str) else 8


@watch(fn_runner.FnApiRunner, "_execute_bundle")
def timed(execute, runner, context, bundle, inputs):
    current[:] = [step := steps[bundle.stage.transforms[0].unique_name]]
    started = time.process_time()
    result = execute(runner, context, bundle, inputs)
    step["seconds"] += time.process_time() - started
    step["peak"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return result


@watch(execution.GroupingBuffer, "partition")
def weighed(partition, buffer, workers):
    loads = [size_of(values) for values in buffer._table.values()]
    current[0]["shuffled"] += sum(loads)
    current[0]["largest_key"] = max([current[0]["largest_key"], *loads])
    return partition(buffer, workers)


@watch(execution.WindowGroupingBuffer, "encoded_items")
def measured(encoded_items, buffer):
    items = list(encoded_items(buffer))
    current[0]["side_input"] = max(current[0]["side_input"], sum(len(item[2]) for item in items))
    return items


if __name__ == "__main__":
    status = main(sys.argv[2:])
    Path(sys.argv[1]).write_text(json.dumps(steps))
    sys.exit(status)
