#include "compare/painting.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "core/layout.hpp"
#include "core/slabs.hpp"
#include "faltung/masks.hpp"
#include "memory/host_copy.hpp"

namespace faltung::cli {
namespace {

constexpr std::int64_t slab_elements = 1 << 18;

/// By a segment's value. One without a value has all but 0.
using Palette = std::map<std::optional<std::int64_t>, Paint>;

Paint paint_of(std::int64_t value, const Palette& palette) {
  if (value == 0) return 0;
  const auto found = palette.begin()->first ? palette.find(value) : palette.begin();
  return found == palette.end() ? 0 : found->second;
}

bool paint_layer(const ConstView& layer, const Palette& palette, Paint* canvas) {
  std::vector<std::int64_t> slab(slab_elements);
  std::int64_t previous = 0;
  Paint paint = 0;
  bool has_covered = false;
  for (const Box& box : slabs(layer.shape(), slab_elements)) {
    convert_on_host(part_of(layer, box), View(slab.data(), box.shape));
    for (const std::int64_t value : std::span(slab).first(element_count(box.shape))) {
      if (value != previous) paint = paint_of(value, palette);
      previous = value;
      if (paint != 0) {
        has_covered |= *canvas != 0;
        *canvas = paint;
      }
      ++canvas;
    }
  }
  return has_covered;
}

ConstView layer_at(const ConstView& layers, std::int64_t index) {
  Shape shape = layers.shape();
  shape.front() = 1;
  return part_of(layers, {{index, 0, 0, 0}, shape});
}

}  // namespace

Array blank_canvas(const ConstView& layers) {
  Array canvas(element_type_of<Paint>(), {layers.shape().begin() + 1, layers.shape().end()});
  std::memset(canvas.data(), 0, canvas.size() * sizeof(Paint));
  return canvas;
}

bool paint_segments(const ConstView& layers, std::span<const Stroke> strokes, const Array& canvas) {
  std::map<std::int64_t, Palette> palettes;
  for (const auto& [segment, paint] : strokes) palettes[segment->layer][segment->value] = paint;
  bool has_covered = false;
  for (const auto& [layer, palette] : palettes)
    has_covered |= paint_layer(layer_at(layers, layer), palette, canvas.data<Paint>());
  return has_covered;
}

bool has_stray_values(const ConstView& layers, std::span<const io::Segment> segments) {
  std::set<std::pair<std::int64_t, std::optional<std::int64_t>>> owned;
  for (const io::Segment& segment : segments) owned.emplace(segment.layer, segment.value);
  for (std::int64_t index = 0; index < layers.shape().front(); ++index) {
    if (owned.contains({index, std::nullopt})) continue;
    const ConstView layer = layer_at(layers, index);
    const auto is_stray = [&](std::int64_t value) { return value != 0 && !owned.contains({index, value}); };
    if (std::ranges::any_of(confusion_matrix(layer, layer, {.device = "cpu"}).labels, is_stray)) return true;
  }
  return false;
}

}  // namespace faltung::cli
