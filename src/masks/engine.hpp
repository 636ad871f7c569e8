#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "faltung/masks.hpp"
#include "runtime/device.hpp"

namespace faltung::masks {

constexpr std::int64_t most_label_pairs = std::int64_t{1} << 24;

/// How far a floating-point label may lie from a whole number.
constexpr float label_tolerance = 0.001F;

/// Dense in C order, from an address that is a multiple of 16 bytes on a GPU and of the element's size on the
/// CPU.
struct Operand {
  Address address;
  ElementType type = ElementType::boolean;
  bool is_packed = false;  ///< Then the type is bool.
};

/// Two operands of one shape that is not empty, and how their voxels become labels.
struct Pair {
  Operand prediction;
  Operand reference;
  Shape shape;
  bool is_binary = false;  ///< Every label but 0 becomes 1. Always so with a threshold or a packed operand.
  std::optional<double> threshold;
  std::optional<std::int64_t> ignore;
};

/// Along z, y and x. An array of fewer axes has the last ones.
using Point = std::array<std::int64_t, 3>;
using Spacing = std::array<double, 3>;

/// From `begin` up to but not including `end`.
struct Bounds {
  Point begin{};
  Point end{};

  [[nodiscard]] Point extent() const { return {end[0] - begin[0], end[1] - begin[1], end[2] - begin[2]}; }
  [[nodiscard]] std::int64_t volume() const { return extent()[0] * extent()[1] * extent()[2]; }
};

/// The masks of some labels. Both have voxels, and none outside the bounds.
struct Structure {
  std::vector<std::int64_t> labels;  ///< Ascending.
  Bounds bounds;
};

/// For one structure, the squared distances from the voxels of the prediction's surface and of the
/// reference's, in any order. It may reorder them, and is called for several structures at once.
using TakeSquares =
    std::function<void(std::size_t structure, std::span<double> predicted, std::span<double> actual)>;

/// The passes over one pair on one device. All of them wait for their results. `count`, `pack` and `confuse`
/// refuse values that give no label, and the others are for pairs that one of those has accepted.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Of a binary pair that is cut into `items` equal runs.
  [[nodiscard]] virtual std::vector<Counts> count(std::int64_t items) = 0;
  /// The prediction of a binary pair.
  virtual void pack(const Address& bits) = 0;
  /// Of a pair that is not binary. In any order, and a pair may be listed several times.
  [[nodiscard]] virtual std::vector<LabelPair> confuse() = 0;
  /// For each of the ascending labels, which all occur.
  [[nodiscard]] virtual std::vector<Bounds> bound(std::span<const std::int64_t> labels) = 0;
  /// Calls `advance` on this thread, now and then, with how many structures are done.
  virtual void measure(std::span<const Structure> structures, const Spacing& spacing, const TakeSquares& take,
                       const std::function<void(std::size_t)>& advance) = 0;
};

[[nodiscard]] std::unique_ptr<Engine> make_cpu_engine(const Pair& pair);
[[nodiscard]] std::unique_ptr<Engine> make_gpu_engine(const Pair& pair, const Device& device, Stream stream);

/// The shape with leading extents of 1.
[[nodiscard]] Point volume_shape(const Shape& shape);

/// From the numbers of voxels that are set in both masks and in each, among `total`.
[[nodiscard]] Counts counts_from(std::int64_t both, std::int64_t predicted, std::int64_t actual,
                                 std::int64_t total);

[[nodiscard]] bool is_thresholded(const Operand& operand, const Pair& pair);

/// Whether the reference's label 0 stays false although it reaches the threshold, as it does one for logits.
[[nodiscard]] bool spares_background(const Pair& pair);

/// The threshold as a floating-point type holds it, and the least integer that reaches it.
[[nodiscard]] double threshold_in(ElementType type, double threshold);
[[nodiscard]] std::int64_t least_integer(const Pair& pair);

/// Throws if either operand has a value that gives no label.
void require_no_faults(const Pair& pair, bool in_prediction, bool in_reference);

/// Throws past `most_label_pairs`.
void require_few_enough_pairs(std::int64_t count);

}  // namespace faltung::masks
