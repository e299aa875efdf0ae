"""Parquet files."""

from pathlib import Path

import pyarrow as pa

from separatrix.reading.limits import enforce, enforce_shape
from separatrix.reading.source import BATCH_CELLS, Batch, Reading, Source
from separatrix.reading.typed import from_arrow


def _categorical(schema: pa.Schema) -> set[str]:
    """Arrow restores categories of text. For those of numbers, only pandas leaves a record."""
    described = (schema.pandas_metadata or {}).get("columns", [])
    return {column["name"] for column in described if column["pandas_type"] == "categorical"}


def read_parquet(path: Path, reading: Reading) -> Source:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(path, arrow_extensions_enabled=True)
    names, facts = file.schema_arrow.names, file.metadata
    if reading.limited:
        enforce_shape(facts.num_rows, len(names))
        groups = map(facts.row_group, range(facts.num_row_groups))
        enforce("unpacked bytes", sum(group.total_byte_size for group in groups))
    categorical = _categorical(file.schema_arrow)

    def columns(batch: pa.RecordBatch) -> Batch:
        plain = zip(names, map(from_arrow, batch.columns), strict=True)
        return [
            cells.dictionary_encode() if name in categorical else cells for name, cells in plain
        ]

    batches = file.iter_batches(max(BATCH_CELLS // max(len(names), 1), 1))
    return Source(names, True, map(columns, batches), declares_text=True)
