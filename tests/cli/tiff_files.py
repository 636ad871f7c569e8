"""What the tests of TIFF files share."""

import json
import struct

import numpy as np
import tifffile

MEAN = np.ones((3, 3)) / 9
GREY = {"photometric": "minisblack"}


def all_series(name):
    with tifffile.TiffFile(name) as file:
        return [series.asarray() for series in file.series]


def tags_of(name, page=0):
    with tifffile.TiffFile(name) as file:
        return {tag.code: tag.value for tag in file.pages[page].tags}


def imagej_of(name):
    with tifffile.TiffFile(name) as file:
        return file.imagej_metadata


def ome_of(name):
    with tifffile.TiffFile(name) as file:
        return tifffile.xml2dict(file.ome_metadata)["OME"]


def images_in(faltung, name):
    return json.loads(faltung.run("info", name, "--json"))["images"]


def run_with_note(faltung, *arguments):
    """Standard error of a run that must succeed."""
    process = faltung.start(*arguments)
    _, errors = process.communicate()
    assert process.returncode == 0, errors
    return errors


def rename_tag(name, old, new):
    """For the tags that tifffile refuses to write."""
    with tifffile.TiffFile(name, mode="r+") as file:
        file.filehandle.seek(file.pages[0].tags[old].offset)
        file.filehandle.write(struct.pack(file.byteorder + "H", new))
