#pragma once

/// Counts of how two masks or label volumes agree. These calls wait for their results. Both operands lie in
/// one kind of memory and may have any real type and strides. Floating-point labels within 0.001 of a whole
/// number are rounded; other values need a threshold, and NaN is an error. A uint64 label of 2^63 or more
/// appears as the int64 with the same bits.

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "faltung/array.hpp"
#include "faltung/device.hpp"
#include "faltung/view.hpp"

namespace faltung {

/// True and false positives and negatives. A ratio whose denominator is zero is NaN.
struct Counts {
  std::int64_t tp = 0;
  std::int64_t fp = 0;
  std::int64_t fn = 0;
  std::int64_t tn = 0;

  [[nodiscard]] double dice() const;
  [[nodiscard]] double iou() const;
  [[nodiscard]] double precision() const;
  [[nodiscard]] double recall() const;
  [[nodiscard]] double specificity() const;

  bool operator==(const Counts&) const = default;
};

/// An array of values, or a mask with one bit for each voxel.
class MaskView {
 public:
  MaskView(const ConstView& values) : data_(values), shape_(values.shape()) {}

  /// `bits` is a line of uint8 as `pack_mask` makes it, for a mask of `shape`.
  MaskView(ConstView bits, Shape shape)
      : data_(std::move(bits)), shape_(std::move(shape)), is_packed_(true) {}

  [[nodiscard]] const ConstView& data() const { return data_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] bool is_packed() const { return is_packed_; }

 private:
  ConstView data_;
  Shape shape_;
  bool is_packed_ = false;
};

struct PackOptions {
  /// Values of this or more are true. Without it, all but zero are.
  std::optional<double> threshold = {};
};

/// A line of uint8 beside `mask`, whose voxel i in C order is bit i % 8 of byte i / 8. That is
/// `numpy.packbits(mask, bitorder="little")`.
[[nodiscard]] Array pack_mask(const ConstView& mask, const PackOptions& options = {}, Stream stream = {});

/// How the values of the reference were read.
enum class ReferenceRule {
  labels,               ///< Each as itself, and so were the prediction's.
  mask,                 ///< All but 0 are true.
  threshold,            ///< It holds fractions, which are cut like the prediction's. Its 0 stays false.
  reference_threshold,  ///< True from that value up.
  union_of_labels       ///< True where it has one of the labels that were named.
};

struct CountOptions {
  /// The prediction's numbers are true from this value up, rounded to their type if that is floating-point. A
  /// reference of fractions is cut alike, and one of whole numbers is true but for 0. If it has several such
  /// values and the threshold is over 1, it needs `reference_threshold` or `labels`.
  std::optional<double> threshold = {};
  /// Voxels where the reference has this label are left out.
  std::optional<std::int64_t> ignore = {};
  /// Each index along this many first axes is counted by itself, as for slices or the items of a batch.
  int batch_axes = 0;
  /// "auto", "cpu", "cuda[:N]" or "opencl[:N]". "auto" is where the operands live; for operands on the host
  /// it is `FALTUNG_DEVICE` if that is set, and else the device that finishes first, transfers included.
  std::string device = "auto";
  /// The reference's numbers are true from this value up.
  std::optional<double> reference_threshold = {};
  /// The reference is true where it has one of these. Label 1 alone also stands for a mask of 0 and 255.
  std::optional<std::vector<std::int64_t>> labels = {};
};

/// One entry for each item of the batch, in C order.
[[nodiscard]] std::vector<Counts> count_masks(const MaskView& prediction, const MaskView& reference,
                                              const CountOptions& options = {}, Stream stream = {});

/// How many voxels have one label in the prediction and one in the reference.
struct LabelPair {
  std::int64_t prediction = 0;
  std::int64_t reference = 0;
  std::int64_t count = 0;

  bool operator==(const LabelPair&) const = default;
};

/// Only what occurs is listed, so labels may be large and sparse. Up to 2^24 different pairs may occur.
struct ConfusionMatrix {
  std::vector<std::int64_t> labels;  ///< Ascending, with 0 if it occurs.
  std::vector<LabelPair> pairs;      ///< Ascending by prediction, then reference.
};

struct ConfusionOptions {
  /// Voxels where the reference has this label are left out.
  std::optional<std::int64_t> ignore = {};
  std::string device = "auto";  ///< As for `CountOptions`.
};

[[nodiscard]] ConfusionMatrix confusion_matrix(const ConstView& prediction, const ConstView& reference,
                                               const ConfusionOptions& options = {}, Stream stream = {});

}  // namespace faltung
