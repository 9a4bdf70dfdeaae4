"""Files that state their own layout: gzip, ARFF, Stata and SPSS; and the names of unread ones."""

import gzip
import io
import re
import zlib

lazy import pandas as pd
lazy import pyreadstat
lazy from scipy.io import arff

from labcore.data.tables import cells
from labcore.data.tables.cells import TableError, validate_shape, validate_size

_SIGNATURES = {
    "ARFF": rb"(?i)(\xef\xbb\xbf)?(\s|%[^\n]*\n)*@relation\s",
    "Stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "SPSS": rb"\$FL[23]",
    "Octave binary": rb"Octave-1-[LB]",
    "R data": rb"RD[XA][23]\n|[XA]\n(\0\0\0[\2\3]|[23]\n\d{6}\n)",
    "SAS": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}",
    "Parquet": rb"PAR1\x15",
    "Feather": rb"ARROW1\0",
    "HDF5": rb"\x89HDF",
    "NetCDF": rb"CDF[\1\2\5]",
    "NumPy": rb"\x93NUMPY",
    "pickle": rb"\x80[\2-\5]",
    "SQLite": rb"SQLite format 3",
    "bzip2": rb"BZh\d1AY",
    "xz": rb"\xfd7zXZ",
    "7z": rb"7z\xbc\xaf",
    "RAR": rb"Rar!\x1a",
    "PDF": rb"%PDF",
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "RTF": rb"\{\\rtf",
    "JSON": rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*\{)',
    "HTML / XML": rb"(?i)(\xef\xbb\xbf)?\s*<[!?ht]",
}


def decompress_gzip(data: bytes) -> bytes:
    """Return the content of a gzip file, or `data` itself if it is not one."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(data)).read(cells.MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise _build_unreadable_error("gzip", error) from None
    validate_size(len(content))
    return content


def identify_format(data: bytes) -> str | None:
    """Return the name of the format of `data`, or None for delimited text or a spreadsheet."""
    head = data[:200_000]
    return next((name for name, pattern in _SIGNATURES.items() if re.match(pattern, head)), None)


def build_unsupported_error(format_name: str) -> TableError:
    """Return the refusal of a file in `format_name`."""
    return TableError(
        "unsupported_format",
        "The file's format is {format}, which is not read. Save the data as CSV or xlsx.",
        format=format_name,
    )


def _build_unreadable_error(format_name: str, error: Exception) -> TableError:
    return TableError(
        "format_unreadable",
        "The {format} file cannot be read ({cause}). Save the data again, or as CSV.",
        format=format_name,
        cause=str(error),
    )


def read_format(data: bytes, format_name: str) -> pd.DataFrame:
    """Read an ARFF, Stata or SPSS file, with value labels in place of codes. Refuse any other."""
    if format_name not in ("ARFF", "Stata", "SPSS"):
        raise build_unsupported_error(format_name)
    try:
        if format_name == "ARFF":
            table = pd.DataFrame(arff.loadarff(io.StringIO(data.decode("utf-8-sig"), None))[0])
            for name in table.select_dtypes(
                exclude=["number", "datetime"]
            ):  # nominal attributes, as bytes
                table[name] = table[name].map(bytes.decode).replace("?", None)
        elif format_name == "Stata":
            table = pd.read_stata(io.BytesIO(data))
        else:
            table, _ = pyreadstat.read_sav(io.BytesIO(data), apply_value_formats=True)
    except Exception as error:  # each library has errors of its own
        raise _build_unreadable_error(format_name, error) from None
    validate_shape(*table.shape)
    text_names = table.select_dtypes(exclude="number").columns
    return table.astype(dict.fromkeys(text_names, "str")).replace("", None)
