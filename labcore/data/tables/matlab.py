"""MATLAB's and Octave's binary .mat files."""

import io
import math
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np
lazy import pandas as pd
lazy import pyfive
lazy from scipy.io import loadmat, whosmat
lazy from scipy.sparse import coo_array, issparse

from labcore.data.tables.cells import TableError, validate_shape

_NUMERIC_CLASSES = ("double", "single", "int", "uint", "logical", "sparse")


class _Variable(NamedTuple):
    name: str
    shape: tuple[int, ...]
    kind: str  # MATLAB's class

    @property
    def is_matrix(self) -> bool:
        return self.kind.startswith(_NUMERIC_CLASSES) and len(self.shape) == 2 and all(self.shape)

    @property
    def is_array(self) -> bool:
        is_scalar = self.kind.startswith(_NUMERIC_CLASSES) and math.prod(self.shape) <= 1
        return not is_scalar and self.kind != "char"


def is_matlab_file(data: bytes, suffix: str) -> bool:
    """Return whether `data` is a binary .mat file."""
    is_version_4 = suffix == ".mat" and 0 in data[:20]  # it has no signature; Octave may save text
    return is_version_4 or (data.startswith(b"MATLAB") and data[126:128] in (b"IM", b"MI"))


def read_matrices(data: bytes, requested_names: Sequence[str]) -> pd.DataFrame:
    """Return one matrix as a table, or several stacked, with their names in the column `group`."""
    try:
        file = pyfive.File(io.BytesIO(data)) if data[512:516] == b"\x89HDF" else None  # version 7.3
        listing = whosmat(io.BytesIO(data)) if file is None else _list_hdf5_variables(file)
        variables = [_Variable(*item) for item in listing]
        label_names = [] if requested_names else _find_label_vector(variables)
        others = [variable for variable in variables if variable.name not in label_names]
        names = list(requested_names) or _select_samples(others)
        _validate_selection(variables, names)
        if file is None:
            loaded = loadmat(io.BytesIO(data), variable_names=names + label_names)
        else:
            loaded = {name: file[name][...].T for name in names + label_names}
    except TableError:
        raise
    except Exception as error:  # SciPy, zlib and pyfive each have errors of their own
        raise TableError(
            "matlab_unreadable",
            "The .mat file is damaged ({cause}). Save it again: save('data.mat', 'X', '-v7').",
            cause=str(error),
        ) from None
    frames = [_to_frame(name, loaded[name]) for name in names]
    for name in label_names:
        labels = [np.asarray(cell).item() if np.size(cell) else None for cell in loaded[name].flat]
        are_integers = all(isinstance(label, float) and label.is_integer() for label in labels)
        frames[0][name] = np.array(labels, dtype=int) if are_integers else labels
    groups = (frame.assign(group=name) for name, frame in zip(names, frames, strict=True))
    return frames[0] if len(frames) == 1 else pd.concat(groups, ignore_index=True)


def _list_hdf5_variables(file: pyfive.File) -> Iterator[tuple[str, tuple[int, ...], str]]:
    """List the variables as `whosmat` does. Only dense numeric arrays are readable."""
    for name, item in ((name, file[name]) for name in file if not name.startswith("#")):
        kind = bytes(item.attrs.get("MATLAB_class", b"")).decode()
        is_dense = isinstance(item, pyfive.Dataset) and "MATLAB_empty" not in item.attrs
        yield name, item.shape[::-1] if is_dense and kind != "cell" else (), kind


def _find_label_vector(variables: list[_Variable]) -> list[str]:
    """Return the name of the vector with an entry for each row of the only matrix, or []."""
    arrays = [variable for variable in variables if variable.is_array]
    return [
        labels.name
        for X, labels in permutations(arrays if len(arrays) == 2 else (), 2)
        if X.is_matrix and 1 < X.shape[1] != X.shape[0] and sorted(labels.shape) == [1, X.shape[0]]
        if labels.kind == "cell" or (labels.is_matrix and labels.kind != "sparse")
    ][:1]


def _format_listing(variables: list[_Variable]) -> str:
    entries = (f"{name} ({'×'.join(map(str, shape))} {kind})" for name, shape, kind in variables)
    return f"[{', '.join(entries)}]"


def _select_samples(variables: list[_Variable]) -> list[str]:
    """Return all variables except scalars and strings, if they can be samples of one table."""
    arrays = [variable for variable in variables if variable.is_array]
    if not (first := next((array for array in arrays if array.is_matrix), None)):
        raise TableError(
            "no_matrix",
            "The file holds no numeric matrix. Its variables are {variables}. Save a "
            "matrix, or write a CSV file with writetable.",
            variables=_format_listing(variables),
        )
    # Beside a sample, a vector or square matrix is more likely a mean, labels or a covariance.
    are_samples = all(a.is_matrix and a.shape[0] > a.shape[1] == first.shape[1] > 1 for a in arrays)
    if len(arrays) > 1 and not are_samples:
        raise TableError(
            "ambiguous_matrix",
            "The file holds several variables: {variables}. Choose one, as in "
            "matrix={name!r}, or give a list of those that are samples of equal width.",
            variables=_format_listing(arrays),
            name=first.name,
        )
    return [array.name for array in arrays]


def _validate_selection(variables: list[_Variable], names: list[str]) -> None:
    shapes = {variable.name: variable.shape for variable in variables if variable.is_matrix}
    if any(name not in shapes for name in names) or len({shapes[name][1] for name in names}) > 1:
        raise TableError(
            "invalid_matrix",
            "matrix= must name numeric matrices of equal width. The file's variables "
            "are {variables}.",
            variables=_format_listing(variables),
        )
    validate_shape(sum(shapes[name][0] for name in names), shapes[names[0]][1])


def _to_frame(name: str, matrix: np.ndarray) -> pd.DataFrame:
    if np.iscomplexobj(matrix) or matrix.dtype.names:  # HDF5 stores the two parts as fields
        raise TableError(
            "complex_matrix",
            "The matrix {name} is complex. Save real({name}) or abs({name}) instead.",
            name=name,
        )
    values = coo_array(matrix).toarray() if issparse(matrix) else matrix
    return pd.DataFrame(values, columns=[f"x{j + 1}" for j in range(values.shape[1])], dtype=float)
