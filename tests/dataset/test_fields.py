import numpy as np
import pytest

from annotator_gui.dataset.fields import Field, Fields, FieldType


def field_of(*cells):
    return Field.of_cells(len(cells), np.arange(len(cells)), cells)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (("10", " 9", "-0.5", "1e3", ""), FieldType.NUMBER),
        (("2024-06-01", "2024-06-02 10:30", ""), FieldType.DATE),
        (("007", "8"), FieldType.TEXT),
        (("1234567890123456789", "1234567890123456788"), FieldType.TEXT),
        (("2024-02-31", "2024-02-01"), FieldType.TEXT),
        (("3", "roof"), FieldType.TEXT),
        (("1,234", "5"), FieldType.TEXT),
        (("01/02/2024", "03/04/2024"), FieldType.TEXT),
        (("1.2.3", "1.2.4"), FieldType.TEXT),
        (("NA", "EU"), FieldType.TEXT),
    ],
)
def test_cells_are_typed_only_where_nothing_is_lost(cells, expected):
    field = field_of(*cells)
    assert field.type is expected
    assert len(field.values) == len(set(filter(None, cells)))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (("N/A", "3.5", "12", "nan"), ["", "3.5", "12", ""]),
        (("NULL", "2024-06-01T10:30:00.25+02:00"), ["", "2024-06-01 10:30:00"]),
    ],
)
def test_numbers_and_dates_as_programs_write_them(cells, expected):
    field = field_of(*cells)
    assert [field.text(code) for code in field.codes] == expected


def test_numbers_are_ordered_tested_and_counted_by_value():
    field = field_of("10", "9", "", "9.0")
    assert field.codes.tolist() == [1, 0, -1, 0]
    assert field.where(field.values < 9.5).tolist() == [False, True, False, True]
    assert field.counts().tolist() == [2, 1]
    assert field.counts(np.array([0, 2])).tolist() == [0, 1]


def test_a_blank_in_a_second_row_keeps_the_value_from_the_first():
    field = Field.of_cells(2, np.array([1, 1]), ["roof", " "])
    assert [field.text(code) for code in field.codes] == ["", "roof"]


def test_earlier_fields_keep_their_names_and_all_survive_a_file():
    ours = Fields(
        {"Width": field_of("wide", ""), "taken": field_of("2024-06-01", "2024-06-02T10:30")}
    )
    joined = ours.followed_by({"width": field_of("1", "2"), "height": field_of("3.5", "4")})
    for fields in (joined, Fields.from_arrays(*joined.as_arrays())):
        assert fields.of_image(0) == {"Width": "wide", "taken": "2024-06-01", "height": "3.5"}
        assert fields.of_image(1) == {"taken": "2024-06-02 10:30:00", "height": "4"}
