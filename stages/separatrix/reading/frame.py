"""A pandas DataFrame, whose dtypes are declared types."""

from typing import Any

import pyarrow as pa

from separatrix.reading.source import Source
from separatrix.reading.typed import from_arrow, from_values


def _column(series: Any) -> pa.Array:
    if series.dtype == "category":
        codes = series.cat.codes.to_numpy()
        values = _column(series.cat.categories.to_series())
        return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), values)
    if series.dtype.kind in "iufbmM" or series.dtype == "string":
        column = pa.array(series.sparse.to_dense() if hasattr(series, "sparse") else series)
        return from_arrow(pa.chunked_array(getattr(column, "chunks", [column])).combine_chunks())
    return from_values(series.astype(object).where(series.notna(), None).tolist())


def read_frame(frame: Any) -> Source:
    columns = [_column(series) for _, series in frame.items()]
    named = list(frame.columns) != list(range(len(columns)))
    names = [str(name) if named else "" for name in frame.columns]
    return Source(names, named, iter([columns]), declares_text=True)
