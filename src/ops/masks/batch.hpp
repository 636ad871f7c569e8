#pragma once

#include "faltung/compare.hpp"
#include "ops/masks/engine.hpp"
#include "runtime/accelerator.hpp"

namespace faltung::masks {

/// What the axes of a comparison's operands are for. Throws if the options leave that in doubt.
struct BatchAxes {
  BatchAxes(const Shape& shape, const CompareOptions& options);

  std::vector<int> leading;  ///< Those of the batch, that of the channels, and spare ones of length 1.
  std::vector<int> spatial;
  Shape volume;  ///< The extents of the spatial ones.
  std::int64_t items = 1;
  /// A lone channel says nothing, and holds labels or a mask as any array does.
  std::int64_t channels = 1;
};

/// A bool for each voxel of a packed operand of the pair.
[[nodiscard]] Buffer unpacked(const Site& site, const Operand& bits);

/// The volumes of a pair that has its leading axes first, in C order.
class Volumes {
 public:
  /// The pair must outlive this.
  Volumes(const Site& site, std::size_t leading_axes);

  /// It lasts until the next call.
  [[nodiscard]] std::unique_ptr<Engine> engine_at(std::int64_t index);

 private:
  /// One operand of every volume.
  struct Side {
    Operand whole;
    Buffer unpacked = {};
    Buffer aligned = {};
  };

  [[nodiscard]] Operand operand_at(Side& side, std::int64_t index) const;

  Site site_;
  Shape shape_;
  std::int64_t voxels_;
  Side prediction_;
  Side reference_;
};

}  // namespace faltung::masks
