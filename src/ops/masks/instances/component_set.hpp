#pragma once

// Connected components are found among runs: the stretches of a row whose voxels are of one kind. Runs are
// numbered in C order and joined by union-find, where the lesser number always becomes the root. So the roots
// are in the order of the components' first voxels, however the threads took turns.

#include <compare>
#include <memory>
#include <span>
#include <vector>

#include "ops/masks/engine.hpp"
#include "ops/masks/instances/reach.hpp"

namespace faltung::masks {

/// Voxels join only those of their own kind. Kinds count from 1, and 0 is the background.
struct LabelKind {
  std::int64_t label = 0;
  std::int64_t kind = 0;
};

/// Ascending by label. Labels that are not listed are background.
using Kinds = std::span<const LabelKind>;

[[nodiscard]] std::uint32_t kind_of(std::int64_t label, Kinds kinds);

/// The numbers of two components, one of each of two sets.
struct Contact {
  std::uint32_t own = 0;
  std::uint32_t other = 0;

  auto operator<=>(const Contact&) const = default;
};

constexpr std::int32_t ignored_number = -1;

/// The components of one operand, numbered from 1, on the device that found them. All calls wait.
class ComponentSet {
 public:
  virtual ~ComponentSet() = default;

  [[nodiscard]] virtual std::int64_t count() const = 0;
  /// By number, so the first is the background's.
  [[nodiscard]] virtual std::vector<std::uint32_t> kinds() const = 0;
  /// Writes an int32 for each voxel to the start of an allocation: its number, 0 or `ignored_number`.
  virtual void paint(const Address& numbers) const = 0;
  /// The pairs of one kind that come within reach, each once and in any order. `other` is of the same site.
  [[nodiscard]] virtual std::vector<Contact> contacts(const ComponentSet& other,
                                                      const Reach& reach) const = 0;
};

enum class Role : std::int32_t { prediction, reference };

/// What makes a component.
struct Joining {
  Role role = Role::prediction;
  Kinds kinds;
  Reach reach;  ///< From `joining_reach`.
};

/// Throws unless a volume of this shape can be labelled.
void require_connectable(const Shape& shape);

/// For a pair that an engine has accepted.
[[nodiscard]] std::unique_ptr<ComponentSet> connect(const Site& site, const Joining& joining);
namespace cpu {
[[nodiscard]] std::unique_ptr<ComponentSet> connect(const Pair& pair, const Joining& joining);
}
namespace gpu {
[[nodiscard]] std::unique_ptr<ComponentSet> connect(const Site& site, const Joining& joining);
}

}  // namespace faltung::masks
