#pragma once

/// Fields of vectors. NIfTI stores a volume for each component, MetaImage the components of each voxel
/// together, and NRRD either. ITK takes the components to be in LPS.

#include "io/codec.hpp"

namespace faltung::io {

/// The axis of the components. One that a transposition has taken from the last place counts as channels.
[[nodiscard]] std::optional<int> vector_axis(const ImageHeader& header);

enum class ComponentPlace { first, last, unchanged };

/// Gives `encoder` the image with its components at `place`, and turned from `frame`, if any, into LPS. An
/// image for which that takes any work is held whole.
[[nodiscard]] std::unique_ptr<Encoder> arranging_vectors(std::unique_ptr<Encoder> encoder,
                                                         const ImageHeader& header, ComponentPlace place,
                                                         const std::vector<WorldVector>& frame);

}  // namespace faltung::io
