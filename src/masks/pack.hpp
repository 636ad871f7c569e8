#pragma once

#include "faltung/masks.hpp"

namespace faltung::masks {

/// `pack_mask` into `bits`, the start of an allocation beside `mask` with a byte for every eight voxels.
void pack_into(const ConstView& mask, const Address& bits, const PackOptions& options, Stream stream);

}  // namespace faltung::masks
