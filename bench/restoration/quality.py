"""Restores the scenes with faltung and its peers, and prints a line of JSON for each."""

import argparse
import importlib.util
import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from restoration.hardships import HARDSHIPS
from restoration.scenes import SCENES, Image, Scene
from restoration.search import CAP, Stop, best_stop, by_default, faltung_best

# Volumes would take minutes, and planes are the harder case, since they have fewer samples to score.
HARD_SCENES = [name for name in SCENES if "2D" in name]


def inputs_of(scene: Scene) -> Iterator[tuple[Image, float]]:
    """The peers model no background, so they may have it removed before or after: data, and what remains."""
    yield scene.data, scene.background
    if scene.background:
        yield np.maximum(scene.data - scene.background, 0), 0


def deconwolf_best(scene: Scene, data: Image, remainder: float, guess: int) -> Stop:
    import tifffile

    count = min(2 * guess + 5, CAP)
    with tempfile.TemporaryDirectory() as folder:
        tifffile.imwrite(Path(folder, "image.tif"), data)
        tifffile.imwrite(Path(folder, "psf.tif"), scene.psf)
        flags = ["--iter", str(count), "--iterdump", "--float", "--noplan", "--threads", "1"]
        subprocess.run(["dw", *flags, "image.tif", "psf.tif"], cwd=folder, check=True, capture_output=True)
        results = (tifffile.imread(Path(folder, f"itd{i:05}.tif")) for i in range(count + 1))
        best = min(Stop(scene.error(np.maximum(x - remainder, 0)), i) for i, x in enumerate(results))
    return deconwolf_best(scene, data, remainder, count) if best.iterations == count < CAP else best


def scikit_image_best(scene: Scene, data: Image, remainder: float, guess: int) -> Stop:
    from skimage.restoration import richardson_lucy

    def error_after(count: int) -> float:
        return scene.error(np.maximum(richardson_lucy(data, scene.psf, count, clip=False) - remainder, 0))

    return best_stop(error_after, min(guess, 16))


def beside_peers(scene: Scene) -> dict[str, object]:
    result, count = by_default(scene)
    stops = {"Default": Stop(scene.error(result), count), "Best": faltung_best(scene, count)}
    for name, is_installed, best_of in (
        ("deconwolf", shutil.which("dw"), deconwolf_best),
        ("scikit-image", importlib.util.find_spec("skimage"), scikit_image_best),
    ):
        if is_installed:
            stops[name] = min(best_of(scene, *given, count) for given in inputs_of(scene))
    rim = scene.rim_error(result) / scene.error(result)
    return {"data": scene.error(scene.data - scene.background), "stops": stops, "rim": rim}


def loss_by_default(scene: Scene) -> float:
    result, count = by_default(scene)
    return scene.error(result) / faltung_best(scene, count).error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hardships", action="store_true", help="try the stopping rule on harder data")
    hard = parser.parse_args().hardships
    for name in HARD_SCENES if hard else SCENES:
        scene = SCENES[name](0)
        if hard:
            row: object = {title: loss_by_default(harden(scene)) for title, harden in HARDSHIPS.items()}
        else:
            row = beside_peers(scene)
        print(json.dumps({"scene": name, "row": row}), flush=True)


if __name__ == "__main__":
    main()
