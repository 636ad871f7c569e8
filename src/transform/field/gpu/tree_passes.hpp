#pragma once

#include <optional>
#include <vector>

#include "transform/float/group_fft.hpp"

namespace faltung::field {

/// A transform of rows of elements, each two residues, by kernels/group/tree_pass.cl.
struct TreeShape {
  bool is_galois = false;
  ElementType part = ElementType::uint32;
  std::int64_t row_bits = 0;
  std::int64_t lowest_bit = 0;  ///< Where it stops.
  std::int64_t tile_bits = 12;  ///< The most.
  bool is_lazy = false;
};

struct TreePass {
  std::int64_t low_bit = 0;
  floating::GroupFft tile;
};

/// In the forward order. None if the device's groups are too small.
[[nodiscard]] std::optional<std::vector<TreePass>> tree_passes(const TreeShape& shape, const Limits& limits);

[[nodiscard]] ProgramSource program_of(const TreePass& pass, const TreeShape& shape, bool is_inverse,
                                       const Limits& limits);

/// Of two forward transforms of `rows` rows, their product and its inverse.
[[nodiscard]] double convolution_seconds(const TreeShape& shape, std::int64_t rows, const Device& device);

/// A transform's kernels in both directions.
class TreeTransform {
 public:
  TreeTransform(const TreeShape& shape, std::int64_t rows, const Accelerator& device);

  /// `rest` are the arguments that follow `low_bit`.
  template <class... Rest>
  void run(bool is_inverse, const Address& rows, Stream stream, const Rest&... rest) const {
    for (const Launch& launch : is_inverse ? inverse_ : forward_)
      launch.kernel->launch(launch.groups, {rows, first_element(rows), row_bits_, launch.low_bit, rest...},
                            stream);
  }

  [[nodiscard]] std::int64_t first_element(const Address& rows) const { return rows.offset / element_bytes_; }

 private:
  struct Launch {
    std::unique_ptr<Kernel> kernel;
    std::int64_t groups = 0;
    std::uint32_t low_bit = 0;
  };

  std::uint32_t row_bits_;
  std::int64_t element_bytes_;
  std::vector<Launch> forward_;
  std::vector<Launch> inverse_;
};

}  // namespace faltung::field
