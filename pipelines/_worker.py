"""One of the processes of `--workers`: Beam's own worker, quiet and on one BLAS thread."""

import gc
import logging
import os
import signal
import sys
import threading
import time

from beamsum.pipelines._cli import NEW_OBJECTS

_BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def main(command_pid: int) -> None:
    # Before NumPy loads. Each process would otherwise start a thread per core, and they would all spin.
    os.environ.update(dict.fromkeys(_BLAS_THREADS, "1"))
    # Log records go to the command, which decides what to show. With no handler, Beam prints them too.
    logging.getLogger().addHandler(logging.NullHandler())
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if os.name == "posix":  # on Windows the parent is a shell
        threading.Thread(target=_exit_with, args=[command_pid], daemon=True).start()

    import grpc
    from apache_beam.runners.worker import sdk_worker_main

    from beamsum.pipelines.local import remember_signatures

    remember_signatures()

    # Beam prints a bundle's traceback here, as well as sending it to the command.
    sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    gc.set_threshold(NEW_OBJECTS)
    try:
        sdk_worker_main.main([])
    except grpc.RpcError:
        os._exit(1)  # The command has gone, so do not wait for the bundle in hand.


def _exit_with(parent: int) -> None:
    """Beam notices a killed command only once it has connected to it."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


if __name__ == "__main__":
    main(int(sys.argv[1]))
