"""Medical files made by other libraries, and what those libraries see in ours."""

import nibabel
import numpy as np
import SimpleITK

LPS = np.diag([-1.0, -1, 1, 1])


def oblique_affine():
    """Mirrored and turned about no axis of the world, with three different spacings."""
    turn = np.linalg.qr(np.random.default_rng(3).standard_normal((3, 3)))[0]
    return nibabel.affines.from_matvec(turn * -np.linalg.det(turn) * [0.5, 0.75, 3], [10.5, -20.25, 33])


def save_nifti(name, values, affine=None, kind=nibabel.Nifti1Image):
    """`values` are in NumPy's order, and the affine takes nibabel's indices, which are the reverse."""
    values = np.asarray(values)
    nibabel.save(kind(values.T, np.eye(4) if affine is None else affine, dtype=values.dtype), name)


def save_itk(name, values, affine, compress=False):
    image = SimpleITK.GetImageFromArray(values)
    steps, origin = nibabel.affines.to_matvec(LPS @ affine)
    spacing = np.linalg.norm(steps, axis=0)
    image.SetSpacing(spacing.tolist())
    image.SetDirection((steps / spacing).ravel().tolist())
    image.SetOrigin(origin.tolist())
    SimpleITK.WriteImage(image, name, compress)


def load_itk(name):
    """The values, and the affine of the first three axes."""
    image = SimpleITK.ReadImage(name)
    rank = image.GetDimension()
    kept = min(rank, 3)
    affine = np.eye(4)
    affine[:kept, :kept] = (np.reshape(image.GetDirection(), (rank, rank)) * image.GetSpacing())[:kept, :kept]
    affine[:kept, 3] = image.GetOrigin()[:kept]
    return SimpleITK.GetArrayFromImage(image), LPS @ affine


def assert_opens_as(name, values, affine):
    seen = [load_itk(name)]
    if ".nii" in name:
        image = nibabel.load(name)
        seen += [(np.asarray(image.dataobj).T, form) for form in (image.get_sform(), image.get_qform())]
    for found, found_affine in seen:
        np.testing.assert_array_equal(found, values, strict=True)
        np.testing.assert_allclose(found_affine, affine, atol=2e-5)
