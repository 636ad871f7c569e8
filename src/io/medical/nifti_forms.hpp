#pragma once

/// NIfTI's two ways to place voxels, which may differ. The sform is a matrix. The qform is a rotation, the
/// steps in `pixdim` and an offset. Both are in the header's unit.

#include "io/medical/nifti_header.hpp"
#include "io/medical/world.hpp"

namespace faltung::io::nifti {

/// A vector for each of x, y and z.
using Triad = std::array<WorldVector, 3>;

struct Form {
  Triad steps;
  WorldVector origin;
};

[[nodiscard]] Form sform_of(const Header& header);
void set_sform(Header& header, const Form& form);

/// The qform's directions. Its quaternion gives a rotation, and the sign of `pixdim[0]` mirrors the third.
[[nodiscard]] Triad rotation_of(const Header& header);

/// `directions` are at right angles.
void set_rotation(Header& header, const Triad& directions);

}  // namespace faltung::io::nifti
