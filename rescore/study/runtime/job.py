"""The context manager that gives every workflow script its logging and error handling."""

import logging
import os
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rescore.io.archive import DamagedError
from rescore.support.errors import InputError
from rescore.support.threads import blas

log = logging.getLogger("rescore")
# Linear algebra rounds differently on several threads, so a job's threads are for rescore alone.
ONE_BLAS_THREAD = {
    f"{library}_THREADS": "1"
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")
}


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """Run the body of a script within the job's threads, write its log, and end the process.

    Warnings and errors also go to the console. A failure that the user can mend, such as a bad
    file or a full disk, is reported without a traceback.
    """
    os.environ.update(ONE_BLAS_THREAD, NUMBA_NUM_THREADS=str(snakemake.threads))
    if snakemake.threads > 1:
        blas().limit(limits=1)  # for the libraries that were loaded already
    start_up = time.process_time()
    console = logging.StreamHandler()
    console.setLevel(logging.WARNING)
    logging.basicConfig(format="%(message)s", handlers=[console])
    warnings.showwarning = lambda message, *_, **__: log.warning("Warning: %s", message)
    logging.raiseExceptions = False  # A full disk has no room for the log either.
    log.setLevel(logging.INFO)
    try:
        logging.root.addHandler(logging.FileHandler(snakemake.log[0], "w", encoding="utf-8"))
        yield
    except DamagedError as error:
        log.error("Error: %s Delete it and run again.", error)
    except (InputError, OSError) as error:
        log.error("Error: %s", error)
    except KeyboardInterrupt:
        log.info("Interrupted.")
    except Exception:
        log.exception("The rule %s failed.", snakemake.rule)
    else:
        usage = "Done: %.2f s of CPU, %.2f s of it start-up; peak %.0f MB."
        log.info(usage, time.process_time(), start_up, _peak_megabytes())
        logging.shutdown()
        sys.stdout.flush()
        os._exit(0)  # Python's orderly shutdown would add a tenth to the time of a short job.
    sys.exit(1)


def _peak_megabytes() -> float:
    if sys.platform == "win32":
        import psutil  # Windows has no module `resource`.

        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    per_megabyte = 1e6 if sys.platform == "darwin" else 1e3  # macOS counts bytes, and Linux kB.
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / per_megabyte
