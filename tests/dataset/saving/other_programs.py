"""Label files as another program would read and write them, with none of our code."""

import csv
import json
from xml.etree import ElementTree

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq


class ListTable:
    name, export = "labels.csv", "csv"

    def __init__(self, root):
        self.root, self.file = root, root / self.name

    def read(self):
        return {row["image"]: self.tags_in(row) for row in self.rows()}

    def write(self, tags, changed):
        self.put([self.row_of(image, tags) for image in tags])

    def tags_in(self, row):
        return set(filter(None, (row["tags"] or "").split("|")))

    def row_of(self, image, tags):
        return {"image": image, "tags": "|".join(sorted(tags[image])), "note": f"on {image}"}

    def rows(self):
        with self.file.open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def put(self, rows):
        with self.file.open("w", newline="", encoding="utf-8") as file:
            (writer := csv.DictWriter(file, rows[0])).writeheader()
            writer.writerows(rows)


class OneHotTable(ListTable):
    export = "one-hot"

    def tags_in(self, row):
        return {tag for tag, cell in row.items() if cell == "1"}

    def row_of(self, image, tags):
        everything = sorted(set().union(*tags.values()))
        return {"image": image} | {tag: int(tag in tags[image]) for tag in everything}


class Workbook(ListTable):
    name, export = "labels.xlsx", None

    def rows(self):
        headings, *rows = openpyxl.load_workbook(self.file).active.values
        return [dict(zip(headings, row, strict=True)) for row in rows]

    def put(self, rows):
        book = openpyxl.Workbook()
        for cells in [rows[0], *(row.values() for row in rows)]:
            book.active.append(list(cells))
        book.save(self.file)


class Samples(ListTable):
    name, export = "labels.json", None

    def tags_in(self, row):
        return set(row["tags"])

    def row_of(self, image, tags):
        return {"image": image, "tags": sorted(tags[image]), "note": f"on {image}"}

    def rows(self):
        return json.loads(self.file.read_bytes())

    def put(self, rows):
        self.file.write_text(json.dumps(rows, indent=2))


class Lossless(Samples):
    name, export = "labels.jsonl", "jsonl"

    def row_of(self, image, tags):
        return super().row_of(image, tags) | {"complete": True, "origin": "imported"}

    def rows(self):
        return list(map(json.loads, self.file.read_bytes().splitlines()))

    def put(self, rows):
        self.file.write_text("".join(json.dumps(row) + "\n" for row in rows))


class Parquet(Samples):
    name = "labels.parquet"

    def rows(self):
        return pq.read_table(self.file).to_pylist()

    def put(self, rows):
        pq.write_table(pa.Table.from_pylist(rows), self.file)


class Captions:
    suffix, export = ".txt", "txt"

    def __init__(self, root):
        self.root = self.file = root

    def read(self):
        images = sorted(file.name for file in self.root.glob("*.jpg"))
        return {image: set(self.parsed(self.sidecar(image).read_text("utf-8"))) for image in images}

    def write(self, tags, changed):
        for image in changed:
            self.sidecar(image).write_text(self.text(sorted(tags[image])), "utf-8")

    def sidecar(self, image):
        return self.root / f"{image}{self.suffix}"

    def parsed(self, text):
        return filter(None, map(str.strip, text.split(",")))

    def text(self, tags):
        return ", ".join(tags)


class JsonSidecars(Captions):
    suffix, export = ".json", None

    def parsed(self, text):
        return json.loads(text)["tags"]

    def text(self, tags):
        return json.dumps({"site": "here", "tags": tags})


class Xmp(Captions):
    suffix, export = ".xmp", "xmp"

    def parsed(self, text):
        subject = ElementTree.fromstring(text).find(".//{*}subject")
        return [item.text for item in subject.iterfind(".//{*}li")]

    def text(self, tags):
        return (
            "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#'><r:Description "
            "xmlns:dc='http://purl.org/dc/elements/1.1/'><dc:subject><r:Bag>"
            f"{''.join(f'<r:li>{tag}</r:li>' for tag in tags)}"
            "</r:Bag></dc:subject></r:Description></r:RDF>"
        )


WHOLE_FILES = (ListTable, OneHotTable, Workbook, Samples, Lossless, Parquet)
PROGRAMS = (*WHOLE_FILES, Captions, JsonSidecars, Xmp)
