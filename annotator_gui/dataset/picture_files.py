"""Which files are pictures, by the ends of their names in lower case. Quick to import."""

# By Pillow's name for each. It knows many more, some of which it hands to outside programs.
FORMATS = {
    "JPEG": (".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"),
    "PNG": (".png", ".apng"),
    "WEBP": (".webp",),
    "TIFF": (".tif", ".tiff"),
    "GIF": (".gif",),
    "BMP": (".bmp", ".dib"),
    "AVIF": (".avif",),
    "HEIF": (".heic", ".heif", ".hif"),
    "JPEG2000": (".jp2", ".j2k", ".j2c", ".jpf", ".jpx"),
    "JXL": (".jxl",),
    "PPM": (".ppm", ".pgm", ".pbm", ".pnm", ".pfm"),
    "QOI": (".qoi",),
    "SGI": (".sgi",),
    "PCX": (".pcx",),
    "TGA": (".tga",),
}
IMAGE_SUFFIXES = tuple(suffix for suffixes in FORMATS.values() for suffix in suffixes)

_UNOPENED = {
    "camera RAW files are not opened: export them as JPEG or TIFF": (
        "3fr arw cr2 cr3 crw dcr dng erf iiq kdc mef mos mrw nef nrw orf pef raf raw rw2 rwl sr2 "
        "srf srw x3f"
    ),
    "DICOM files are not opened: convert them to PNG or TIFF": "dcm dicom",
    "drawings are not opened: export them as PNG": "svg eps wmf emf",
    "editors' own files are not opened: export them as PNG or JPEG": "psd psb xcf",
    "this format is not opened: convert it to PNG or TIFF": "exr hdr fits dds jxr svs ndpi czi nd2",
}
# Pictures that are skipped, each with the cause.
UNOPENED_SUFFIXES = {f".{end}": cause for cause, ends in _UNOPENED.items() for end in ends.split()}
