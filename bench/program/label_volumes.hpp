#pragma once

#include <array>
#include <cstdint>

#include "faltung/array.hpp"

namespace faltung::bench {

/// Besides the background, 0.
constexpr int label_count = 105;

/// From each voxel of the prediction to the one of the reference that has its label, along z, y and x.
constexpr std::array<std::int64_t, 3> displacement{1, 2, 3};

/// Bytes on the host, unless the holder says otherwise.
struct Volumes {
  Array prediction;
  Array reference;
};

/// A cube filled with crooked cells, each about 32 voxels across and of a random label.
[[nodiscard]] Volumes blobs(std::int64_t side);

/// A cube with one crooked lump of each label. From a side of 64 on, none comes near a face.
[[nodiscard]] Volumes organs(std::int64_t side);

/// A bool cube of twice the side. Its k-th eighth is bit k of the labels, after a product has mixed the bits.
[[nodiscard]] Array mask_of(const ConstView& labels);

}  // namespace faltung::bench
