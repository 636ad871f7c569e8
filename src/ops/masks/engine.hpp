#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "faltung/error.hpp"
#include "faltung/masks.hpp"
#include "ops/masks/surface_grid.hpp"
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
  bool is_packed = false;                ///< Then the type is bool.
  std::optional<double> threshold = {};  ///< Numbers are true from here up. Bool stays as it is.
  bool spares_background = false;        ///< Label 0 is false although it reaches the threshold.
  bool is_zero_or_one = false;           ///< Any other value that is not ignored is a fault.
};

/// Two operands of one shape that is not empty, and how their voxels become labels.
struct Pair {
  Operand prediction;
  Operand reference;
  Shape shape;
  bool is_binary = false;  ///< Every label but 0 becomes 1. Always so with a threshold or a packed operand.
  std::optional<std::int64_t> ignore = {};
};

/// An operand has a value that gives no label.
struct FaultyOperand : Error {
  FaultyOperand(const std::string& message, bool in_reference)
      : Error(ErrorKind::invalid_argument, message), is_reference(in_reference) {}

  bool is_reference;
};

constexpr std::uint8_t ignored_in_union = 2;

/// Takes the share of some work that is done.
using Advance = std::function<void(double done)>;

/// Where a pair lies, for passes that are not the engine's own.
struct Site {
  const Pair& pair;
  const Device& device;
  Stream stream;
};

/// The passes over one pair on one device. All of them wait for their results. `count`, `pack` and `confuse`
/// refuse values that give no label, and the others are for pairs that one of those has accepted.
class Engine {
 public:
  virtual ~Engine() = default;

  [[nodiscard]] virtual const Shape& shape() const = 0;
  [[nodiscard]] virtual Site site() const = 0;

  /// Of a binary pair that is cut into `items` equal runs.
  [[nodiscard]] virtual std::vector<Counts> count(std::int64_t items) = 0;
  /// The prediction of a binary pair.
  virtual void pack(const Address& bits) = 0;
  /// Of a pair that is not binary. In any order, and a pair may be listed several times.
  [[nodiscard]] virtual std::vector<LabelPair> confuse() = 0;
  /// Writes a byte for each voxel of the reference to the start of an allocation: 1 if it has one of the
  /// ascending labels, and else 0, or `ignored_in_union`.
  virtual void unite(std::span<const std::int64_t> labels, const Address& marks) = 0;
  /// The distances between the surfaces of a layer. Calls `advance` on this thread now and then.
  [[nodiscard]] virtual Samples measure(const Layer& layer, const SurfaceGrid& grid,
                                        const Advance& advance) = 0;
};

namespace cpu {
[[nodiscard]] std::unique_ptr<Engine> make_engine(const Pair& pair);
}
namespace gpu {
[[nodiscard]] std::unique_ptr<Engine> make_engine(const Pair& pair, const Device& device, Stream stream);
}
[[nodiscard]] std::unique_ptr<Engine> make_engine(const Site& site);

/// The indices along the first `batch_axes` axes. Throws if there are not so many.
[[nodiscard]] std::int64_t items_in(const Shape& shape, int batch_axes);

/// The shape with leading extents of 1.
[[nodiscard]] Point volume_shape(const Shape& shape);

/// From the numbers of voxels that are set in both masks and in each, among `total`.
[[nodiscard]] Counts counts_from(std::int64_t both, std::int64_t predicted, std::int64_t actual,
                                 std::int64_t total);

[[nodiscard]] bool is_thresholded(const Operand& operand);

/// The threshold as a floating-point type holds it, and the least integer that reaches it.
[[nodiscard]] double threshold_in(ElementType type, double threshold);
[[nodiscard]] std::int64_t least_integer(const Operand& operand);

/// Throws `FaultyOperand` if there is one.
void require_no_faults(const Pair& pair, bool in_prediction, bool in_reference);

/// Throws past `most_label_pairs`.
void require_few_enough_pairs(std::int64_t count);

}  // namespace faltung::masks
