"""The features' parquet files, and their schemas."""

import json
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from transcouplet.features.vocabulary import Ids, Mask, Vocabulary
from transcouplet.files import atomic_write

ID_KINDS = ("characters", "pinyin", "pos")
SIDES = ("upper", "lower")
SHARD_PAIRS = 4096  # about 120 MB of BERT states

# One row a token, in the order of the ids. The lists of syllables and tags are in the metadata.
VOCABULARY_SCHEMA = pa.schema(
    {"token": pa.string(), "count": pa.int64(), "syllable": pa.string(), "tag": pa.string()}
)
# One row a pair.
IDS_SCHEMA = pa.schema(
    {f"{side}_{kind}": pa.list_(pa.int32()) for side in SIDES for kind in ID_KINDS}
)
# One row a pair: its occasion, if any, and where keyword candidates of two characters start.
CONDITIONS_SCHEMA = pa.schema(
    {"occasion": pa.string(), **{f"{side}_word_starts": pa.list_(pa.bool_()) for side in SIDES}}
)


def write_vocabulary(path: Path, vocabulary: Vocabulary, counts: list[int]) -> None:
    columns = [vocabulary.tokens, counts, vocabulary.token_syllables, vocabulary.token_tags]
    names = {"syllables": json.dumps(vocabulary.syllables), "tags": json.dumps(vocabulary.tags)}
    with atomic_write(path) as temporary_path:
        pq.write_table(
            pa.table(columns, schema=VOCABULARY_SCHEMA.with_metadata(names)), temporary_path
        )


def read_vocabulary(path: Path) -> tuple[Vocabulary, list[int]]:
    table = pq.read_table(path)
    tokens, counts, syllables, tags = (table[name].to_pylist() for name in VOCABULARY_SCHEMA.names)
    names = [json.loads(table.schema.metadata[key]) for key in (b"syllables", b"tags")]
    return Vocabulary(tokens, syllables, tags, *names), counts


def build_ids_table(lengths: list[int], sides: Iterable[dict[str, Ids]]) -> pa.Table:
    offsets = pa.array(np.cumsum([0, *lengths]), pa.int32())
    values = (pa.array(ids[kind], pa.int32()) for ids in sides for kind in ID_KINDS)
    return pa.table([pa.ListArray.from_arrays(offsets, flat) for flat in values], schema=IDS_SCHEMA)


def write_ids(path: Path, tables: Iterable[pa.Table]) -> None:
    with (
        atomic_write(path) as temporary_path,
        pq.ParquetWriter(temporary_path, IDS_SCHEMA, compression="zstd") as writer,
    ):
        for table in tables:
            writer.write_table(table)


def read_ids(path: Path, kind: str) -> tuple[Ids, Ids]:
    """The pairs' lengths, and their ids end to end: [2 sides, characters]."""
    table = pq.read_table(path, columns=[f"{side}_{kind}" for side in SIDES])
    columns = [column.combine_chunks() for column in table.columns]
    ids = np.stack([column.flatten().to_numpy() for column in columns])
    return columns[0].value_lengths().to_numpy(), ids


def read_text_lines(features_directory: Path, split: str) -> Iterator[str]:
    """Every upper line and then every lower line of a split, decoded from its ids."""
    vocabulary, _ = read_vocabulary(features_directory / "vocabulary.parquet")
    lengths, ids = read_ids(features_directory / "ids" / f"{split}.parquet", "characters")
    code_points = np.array([ord(token[0]) for token in vocabulary.tokens], "<u4")
    offsets = np.cumsum([0, *lengths]).tolist()
    for side in ids:
        text = code_points[side].tobytes().decode("utf-32-le")
        yield from (text[start:stop] for start, stop in pairwise(offsets))


def write_conditions(
    path: Path, lengths: list[int], occasions: list[str | None], word_starts: Iterable[Mask]
) -> None:
    offsets = pa.array(np.cumsum([0, *lengths]), pa.int32())
    columns = [occasions, *(pa.ListArray.from_arrays(offsets, flags) for flags in word_starts)]
    with atomic_write(path) as temporary_path:
        pq.write_table(
            pa.table(columns, schema=CONDITIONS_SCHEMA), temporary_path, compression="zstd"
        )


def read_conditions(path: Path) -> tuple[list[str], Mask]:
    """Each pair's occasion or "", and the word starts end to end: [2 sides, characters]."""
    occasions, *sides = (column.combine_chunks() for column in pq.read_table(path).columns)
    word_starts = np.stack([side.flatten().to_numpy(zero_copy_only=False) for side in sides])
    return occasions.fill_null("").to_pylist(), word_starts


def write_vectors(path: Path, **columns: NDArray[Any]) -> None:
    """Matrices, with each vector as raw bytes: parquet's lists are far slower."""
    fields, arrays = [], []
    for name, matrix in columns.items():
        field_type = pa.binary(matrix.shape[1] * matrix.itemsize)
        fields.append(
            pa.field(name, field_type, nullable=False, metadata={"dtype": matrix.dtype.str})
        )
        data = pa.py_buffer(np.ascontiguousarray(matrix))
        arrays.append(pa.FixedSizeBinaryArray.from_buffers(field_type, len(matrix), [None, data]))
    table = pa.table(arrays, schema=pa.schema(fields))
    with atomic_write(path) as temporary_path:
        pq.write_table(
            table, temporary_path, compression="none", use_dictionary=False, write_statistics=False
        )


def read_vectors(path: Path, name: str) -> NDArray[Any]:
    table = pq.ParquetFile(path).read([name])
    column, field = table[name].combine_chunks(), table.schema.field(name)
    data = column.buffers()[1][: len(column) * field.type.byte_width]
    return np.frombuffer(data, field.metadata[b"dtype"].decode()).reshape(len(column), -1)


def get_shard_path(directory: Path, split: str, shard: int) -> Path:
    """A shard of BERT states: a row for each character of SHARD_PAIRS pairs, a column a side."""
    return directory / f"{split}-{shard:05}.parquet"
