import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

NAMES = ["a.jpg", "b.jpg"]


def saved(folder, table, *edits, **options):
    pq.write_table(table, file := io.BytesIO(), **options)
    return pq.ParquetFile(io.BytesIO(folder.saved("metadata.parquet", file.getvalue(), *edits)))


@pytest.mark.parametrize("codec", ["zstd", "none", "lz4"])
def test_other_columns_schema_and_compression_stay(abc, codec):
    columns = {
        "file_name": NAMES,
        "tags": pa.array([["cat", "dog"], ["dog"]], pa.large_list(pa.string())),
        "split": pa.array(["train", "test"]).dictionary_encode(),
        "embedding": pa.array([[0.5], [1.5]], pa.list_(pa.float32())),
    }
    before = pa.table(columns, metadata={"by": "Al"})
    edits = "a -cat", "b @train", "c +owl"
    file = saved(abc, before, *edits, compression=codec, row_group_size=1)
    assert file.read().to_pydict() == {
        "file_name": [*NAMES, "c.jpg"],
        "tags": [["dog"], ["dog"], ["owl"]],
        "split": ["train", "train", None],
        "embedding": [[0.5], [1.5], None],
    }
    assert file.schema_arrow.equals(before.schema)
    assert file.schema_arrow.metadata == {b"by": b"Al"}
    assert file.metadata.num_row_groups == 3
    named = file.metadata.row_group(0).column(1).compression.lower()
    assert named == codec.replace("none", "uncompressed")


def test_a_column_for_each_tag_keeps_its_type(abc):
    columns = {"cat": [True, False], "dog": pa.array([0, 1], pa.int8()), "owl": [1.0, 0.0]}
    features = {"info": {"features": {name: {"was": name} for name in columns}}}
    before = pa.table({"image": NAMES} | columns, metadata={"huggingface": json.dumps(features)})
    after = saved(abc, before, "cat > lion", "b +lion", "a +dog", "owl >", "b +bat").read()
    assert after.to_pydict() == {
        "image": NAMES,
        "lion": [True, True],
        "dog": [1, 1],
        "bat": [None, 1],
    }
    assert after.schema.types[1:3] == [pa.bool_(), pa.int8()]
    described = json.loads(after.schema.metadata[b"huggingface"])["info"]["features"]
    assert list(described) == ["lion", "dog", "bat"]


def test_class_numbers_come_from_the_schema(abc):
    features = {"info": {"features": {"label": {"names": ["cat", "dog"], "_type": "ClassLabel"}}}}
    before = pa.table(
        {"image": NAMES, "label": [0, 1]}, metadata={"huggingface": json.dumps(features)}
    )
    after = saved(abc, before, "a -cat", "a +dog", "b +owl").read()
    assert after["label"].to_pylist() == [1, 1]
    assert "“owl” cannot be saved" in abc.said


def test_a_column_that_takes_no_blank_bars_a_new_row(abc):
    schema = pa.schema(
        [("image", pa.string()), ("tags", pa.string()), pa.field("n", pa.int8(), False)]
    )
    before = pa.table([NAMES, ["cat|dog", "dog"], [5, 7]], schema)
    assert saved(abc, before, "b +cat", "c +cat").read()["tags"].to_pylist() == [
        "cat|dog",
        "dog|cat",
    ]
    assert "the column “n” takes no blank" in abc.said
