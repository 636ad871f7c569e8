#pragma once

#include <optional>
#include <vector>

#include "transform/float/group_fft.hpp"

namespace faltung::field {

/// A Galois transform of rows of elements, each two residues, by kernels/field/galois_pass.cl.
struct TreeShape {
  ElementType part = ElementType::uint32;
  std::int64_t row_bits = 0;
  std::int64_t tile_bits = 12;  ///< The most.
};

struct TreePass {
  std::int64_t low_bit = 0;
  floating::GroupFft tile;
};

/// In the forward order. None if the device's groups are too small.
[[nodiscard]] std::optional<std::vector<TreePass>> tree_passes(const TreeShape& shape, const Limits& limits);

/// Of two forward transforms of `rows` rows, their product and its inverse.
[[nodiscard]] double convolution_seconds(const TreeShape& shape, std::int64_t rows, const Device& device);

/// A transform's kernels in both directions.
class TreeTransform {
 public:
  TreeTransform(const TreeShape& shape, std::int64_t rows, const Accelerator& device);

  /// The rows start their buffer.
  void run(bool is_inverse, const Address& rows, const Buffer& roots, Stream stream) const;

 private:
  struct Launch {
    std::unique_ptr<Kernel> kernel;
    std::int64_t groups = 0;
    std::uint32_t low_bit = 0;
  };

  std::uint32_t row_bits_;
  std::vector<Launch> forward_;
  std::vector<Launch> inverse_;
};

}  // namespace faltung::field
