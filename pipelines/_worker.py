"""One of the processes of `--workers`: Beam's own worker, quiet and on one BLAS thread."""

import logging
import os
import signal
import sys

_BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def main() -> None:
    # Before NumPy loads. Each process would otherwise start a thread per core, and they would all spin.
    os.environ.update(dict.fromkeys(_BLAS_THREADS, "1"))
    # Log records go to the command, which decides what to show. With no handler, Beam prints them too.
    logging.getLogger().addHandler(logging.NullHandler())
    signal.signal(signal.SIGINT, signal.SIG_DFL)

    import grpc  # type: ignore[import-untyped]
    from apache_beam.runners.worker import sdk_worker_main

    # Beam prints a bundle's traceback here, as well as sending it to the command.
    sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    try:
        sdk_worker_main.main([])  # type: ignore[no-untyped-call]
    except grpc.RpcError:
        os._exit(1)  # The command has gone, so do not wait for the bundle in hand.


if __name__ == "__main__":
    main()
