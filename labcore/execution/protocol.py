"""Constants shared by the parent process and the kernel."""

from typing import Literal

from labcore.locale import LANGUAGE_VARIABLE, SOURCE_LANGUAGE, Message

type FigureQuality = Literal["print", "screen"]

FIGURE_DPI = frozendict(print=150, screen=80)

PROBE_MAGIC = "labcore_probe"
REPLIES_MIME_TYPE = "application/x-labcore-replies"

OPENED_FILES_LOG = ".opened-files"  # in the kernel's writable directory

MAX_STREAM_LENGTH = 20_000  # characters per cell and stream
TRUNCATION_NOTICE = Message("output_truncated", "… the rest of this output is left out.")

# The kernels occupy every core, so further threads or processes would only contend.
THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
KERNEL_ENVIRONMENT = frozendict(
    {LANGUAGE_VARIABLE: SOURCE_LANGUAGE},  # a notebook selects its own, whoever runs it
    LABCORE_GRADING="1",
    MPLBACKEND="module://matplotlib_inline.backend_inline",
    PYTHONHASHSEED="0",
    PYTHONUTF8="1",
    **dict.fromkeys(THREAD_VARIABLES, "1"),
    JOBLIB_MULTIPROCESSING="0",
    MALLOC_ARENA_MAX="1",  # each thread's arena would count against the memory limit
)
