#include "faltung/components.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "memory/transfer.hpp"
#include "ops/masks/confusion.hpp"
#include "ops/masks/given_memory.hpp"
#include "ops/masks/instances/component_set.hpp"
#include "ops/masks/reference_rule.hpp"
#include "ops/masks/request.hpp"

namespace faltung {
namespace masks {

std::uint32_t kind_of(std::int64_t label, Kinds kinds) {
  const auto found = std::ranges::lower_bound(kinds, label, {}, &LabelKind::label);
  return found != kinds.end() && found->label == label ? static_cast<std::uint32_t>(found->kind) : 0;
}

void require_connectable(const Shape& shape) {
  if (shape.size() > 3)
    reject("there are {} axes, and connected components need at most three; take each volume by itself",
           shape.size());
  if (element_count(shape) >= power_of_two(31))
    fail(ErrorKind::unsupported, "there are {} voxels, and connected components need under 2^31",
         element_count(shape));
}

std::unique_ptr<ComponentSet> connect(const Site& site, const Joining& joining) {
  return site.device.memory == Memory::host ? cpu::connect(site.pair, joining) : gpu::connect(site, joining);
}

namespace {

/// A kind for each label that occurs. This pass also refuses values that give no label.
std::vector<LabelKind> kinds_in(Engine& engine) {
  if (engine.site().pair.is_binary) {
    static_cast<void>(engine.count(1));
    return {{1, 1}};
  }
  std::vector<LabelKind> kinds;
  for (const std::int64_t label : matrix_of(engine.confuse()).labels) {
    if (label != 0) kinds.push_back({label, std::ssize(kinds) + 1});
  }
  return kinds;
}

void paint_into(const View& numbers, const ComponentSet& found, const Site& site) {
  if (site.device.memory == numbers.memory()) return found.paint(numbers.address());
  const Accelerator& device = as_accelerator(site.device);
  const Buffer painted = device.allocate(numbers.size() * size_of(numbers.type()));
  found.paint(painted.address);
  download(device, painted.address, numbers, site.stream);
}

}  // namespace
}  // namespace masks

std::int64_t masks::label_into(const MaskView& labels, const View& numbers, const ComponentOptions& options,
                               Stream stream) {
  require_connectable(labels.shape());
  std::int64_t count = 0;
  const auto work = [&](Engine& given, std::span<const int>) {
    const Site at = given.site();
    Pair pair = at.pair;
    pair.reference = pair.prediction;  // With its threshold.
    const Site site{pair, at.device, at.stream};
    const std::vector<LabelKind> kinds = kinds_in(*make_engine(site));
    const auto found = connect(site, {Role::prediction, kinds, joining_reach(0, volume_shape(pair.shape))});
    paint_into(numbers, *found, site);
    count = found->count();
  };
  with_engine(
      {labels, labels, options.threshold || holds_only_truth(labels), options.threshold, {}, options.device},
      stream, work);
  return count;
}

Components label_components(const MaskView& labels, const ComponentOptions& options, Stream stream) {
  masks::require_connectable(labels.shape());
  Components components{
      Stage(labels.data(), options.device, stream).make_array(ElementType::int32, labels.shape())};
  components.count = masks::label_into(labels, components.numbers, options, stream);
  return components;
}

}  // namespace faltung
