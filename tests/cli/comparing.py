"""Runs `faltung compare`, and writes segmentations as 3D Slicer does. This needs only NumPy."""

import json
from pathlib import Path

import numpy as np

COUNTS = ["tp", "fp", "fn", "tn"]


def report(faltung, *arguments):
    return json.loads(faltung.run("compare", *arguments, "--json"))


def scores(faltung, *arguments):
    return report(faltung, *arguments)["cases"][0]["labels"]


def array_scores(faltung, prediction, reference, *flags):
    np.save("p.npy", prediction)
    np.save("r.npy", reference)
    return scores(faltung, "p.npy", "r.npy", *flags)


def counts(score):
    return [score[name] for name in COUNTS]


def dices(rows):
    return {name: score["dice"] for name, score in rows.items()}


def save_segments(file, layers, segments, origin=(0, 0, 0), steps=((1, 0, 0), (0, 2, 0), (0, 0, 3))):
    """`segments` are names with their layers and values, of which None is left out."""
    layers = np.uint8(layers)
    is_layered = len(layers) > 1
    sizes = [len(layers)] * is_layered + list(layers.shape[:0:-1])
    vectors = ["({},{},{})".format(*vector) for vector in (origin, *steps)]
    lines = [
        "NRRD0004\ntype: unsigned char\nspace: right-anterior-superior\nencoding: raw",
        f"dimension: {len(sizes)}\nsizes: {' '.join(map(str, sizes))}",
        f"kinds: {'list ' * is_layered}domain domain domain",
        f"space origin: {vectors[0]}\nspace directions: {'none ' * is_layered}{' '.join(vectors[1:])}",
        "Segmentation_SourceRepresentation:=Binary labelmap",
    ]
    for number, segment in enumerate(segments):
        fields = zip(("Name", "Layer", "LabelValue"), segment, strict=True)
        lines += [f"Segment{number}_{key}:={value}" for key, value in fields if value is not None]
    Path(file).write_bytes("\n".join([*lines, "\n"]).encode() + np.moveaxis(layers, 0, -1).tobytes())
