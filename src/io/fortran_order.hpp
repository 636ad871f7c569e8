#pragma once

#include "io/codec.hpp"

namespace faltung::io {

/// Wraps the decoder of an image whose first axis is the fastest in the file, so that reading it in slabs
/// takes time in proportion to its size.
[[nodiscard]] std::unique_ptr<Decoder> for_slabs(std::unique_ptr<Decoder> in_fortran_order);

}  // namespace faltung::io
