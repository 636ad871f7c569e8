"""What scripts/test-packages runs to see the wheel work beside libraries that bring their own libtiff,
libjpeg, zlib, threads and C++ library. The argument is the order of imports."""

import importlib
import os
import sys
import tempfile

import numpy as np

# The worst case, in which every library offers its names to all that are loaded later.
sys.setdlopenflags(os.RTLD_GLOBAL | os.RTLD_NOW)
modules = {name: importlib.import_module(name) for name in sys.argv[1].split()}
cv2, faltung, torch = modules["cv2"], modules["faltung"], modules["torch"]

image = np.add.outer(np.arange(512), np.arange(768)).astype(np.uint16)
kernel = np.random.default_rng(0).random((9, 9), np.float32)

with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    assert cv2.imwrite("theirs.tif", image, [cv2.IMWRITE_TIFF_COMPRESSION, 8])
    assert cv2.imwrite("theirs.png", image)
    values, calibration = faltung.read("theirs.tif")
    assert np.array_equal(values, image) and np.array_equal(faltung.read("theirs.png")[0], image)

    floats = torch.from_numpy(values.astype(np.float32))
    ours = faltung.correlate(floats, kernel)
    faltung.write("ours.tif", ours, calibration)
    by_torch = torch.nn.functional.conv2d(floats[None], torch.from_numpy(kernel)[None, None], padding=4)[0]
    by_opencv = cv2.filter2D(floats.numpy(), -1, kernel, borderType=cv2.BORDER_CONSTANT)
    for theirs in (by_torch, by_opencv):
        assert np.allclose(cv2.imread("ours.tif", cv2.IMREAD_UNCHANGED), theirs, rtol=1e-5, atol=0.05)

    # Each library's C++ exceptions must still reach Python as its own.
    for fault, expected in (
        (lambda: faltung.read(__file__), ValueError),
        (lambda: torch.ones(2) @ torch.ones(3), RuntimeError),
        (lambda: cv2.blur(image, (0, 0)), cv2.error),
    ):
        try:
            fault()
        except expected:
            continue
        sys.exit(f"no {expected.__name__} was raised")

print(f"{sys.argv[1]}: they work together")
