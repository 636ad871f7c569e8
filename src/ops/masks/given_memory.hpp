#pragma once

/// Calls for a caller that allocates their results itself.

#include "faltung/components.hpp"

namespace faltung::masks {

/// `pack_mask` into `bits`, the start of an allocation beside `mask` with a byte for every eight voxels.
void pack_into(const ConstView& mask, const Address& bits, const PackOptions& options, Stream stream);

/// `label_components` into `numbers`, a dense array from the start of an allocation. Returns the count.
std::int64_t label_into(const MaskView& labels, const View& numbers, const ComponentOptions& options,
                        Stream stream);

}  // namespace faltung::masks
