#pragma once

#include "io/image_header.hpp"

namespace faltung::io {

/// What a file says about where its voxels are.
enum class Placement { nothing, spacing, position };

/// NIfTI, NRRD and MetaImage share this, so it carries over between them.
struct MedicalMetadata {
  struct Axis {
    double spacing = 1;          ///< In millimetres, or seconds for time.
    WorldVector direction = {};  ///< Zero unless the axis is spatial and the position known.
  };
  struct NiftiCodes {
    int version = 1;
    int frame = 1;   ///< What the world is, such as the scanner or an atlas.
    int units = 10;  ///< Millimetres and seconds.
    int intent = 0;  ///< Kept only where it says that a voxel is a vector.
  };

  Placement placement = Placement::nothing;
  std::vector<Axis> axes = {};
  WorldVector origin = {};  ///< Of the first voxel's centre.
  Axis across = {};         ///< The third axis of an image that has two.
  double value_step = 0;    ///< Between neighbouring values, if they are stored as scaled integers.
  NiftiCodes nifti = {};
  std::string segments = {};  ///< The lines in which 3D Slicer names and colours its labels.
};

}  // namespace faltung::io
