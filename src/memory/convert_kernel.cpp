#include "memory/convert_kernel.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/axis_pairs.hpp"
#include "core/layout.hpp"
#include "runtime/real_values.hpp"

namespace faltung {
namespace {

constexpr int tile_bits = 12;
constexpr std::int64_t most_channels = 4;

/// As in kernels/memory/convert.cl.
struct ConvertFrame {
  std::int64_t input_offset, output_offset;
  AxisPair channel, x, y, inner, outer;
  std::int32_t reads_quads, writes_quads;
  std::int32_t input_is_complex, output_is_complex;

  [[nodiscard]] bool transposes() const {
    return y.extent > 1 && std::abs(y.input_stride) < std::abs(x.input_stride);
  }
};

struct Tile {
  std::int64_t width, height;
};

std::int64_t real_size(const ConstView& view) { return size_of(real_part_of(view.type())); }

/// Removes and returns the axis whose stride is smallest, or an axis of extent 1.
AxisPair take_fastest(std::vector<AxisPair>& axes, std::int64_t AxisPair::*stride) {
  if (axes.empty()) return {};
  const auto fastest =
      std::ranges::min_element(axes, {}, [&](const AxisPair& axis) { return std::abs(axis.*stride); });
  const AxisPair taken = *fastest;
  axes.erase(fastest);
  return taken;
}

/// The merged axes, with strides in real numbers.
std::vector<AxisPair> axes_of(const ConstView& source, const View& destination) {
  std::vector<AxisPair> axes;
  axes.reserve(source.rank());
  for (std::size_t axis = 0; axis < source.rank(); ++axis) {
    axes.push_back({source.shape()[axis], source.strides()[axis] / real_size(source),
                    destination.strides()[axis] / real_size(destination)});
  }
  return merged(axes);
}

/// Whether the fastest axis is short and the same on both sides, while the next two swap places, as when an
/// RGB picture is turned.
bool turns_pixels(std::span<const AxisPair> axes) {
  if (axes.size() < 3 || axes.back().extent > most_channels) return false;
  const auto fastest_input = [](std::span<const AxisPair> among) {
    return &*std::ranges::min_element(among, {},
                                      [](const AxisPair& axis) { return std::abs(axis.input_stride); });
  };
  const auto others = axes.first(axes.size() - 1);
  return fastest_input(axes) == &axes.back() && fastest_input(others) != &others.back();
}

/// Moves into the frame the axes that one launch covers.
ConvertFrame take_frame(std::vector<AxisPair>& axes, ElementType from, ElementType to,
                        const Scaling& scaling) {
  ConvertFrame frame{};
  const bool is_run_of_reals = is_complex(from) && scaling.offset == 0 && !axes.empty() &&
                               axes.back().input_stride == 2 && axes.back().output_stride == 2;
  if (is_run_of_reals) {
    axes.back() = {2 * axes.back().extent, 1, 1};
  } else if (is_complex(to)) {
    frame.channel = {2, is_complex(from) ? 1 : 0, 1};
    frame.input_is_complex = is_complex(from);
    frame.output_is_complex = true;
  } else if (turns_pixels(axes)) {
    frame.channel = take_fastest(axes, &AxisPair::output_stride);
  }
  frame.x = take_fastest(axes, &AxisPair::output_stride);
  frame.y = take_fastest(axes, &AxisPair::input_stride);
  frame.inner = take_fastest(axes, &AxisPair::output_stride);
  frame.outer = take_fastest(axes, &AxisPair::output_stride);
  return frame;
}

/// Sides are powers of 4, so that few programs serve all shapes. Where rows are many, a tile takes 16 of
/// them, so that little of it hangs over their ends.
Tile tile_for(const ConvertFrame& frame) {
  const std::int64_t y_bits = frame.transposes()     ? std::min(ceil_log2(frame.y.extent), tile_bits / 2)
                              : frame.y.extent >= 64 ? 4
                                                     : 0;
  const std::int64_t x_bits =
      std::min(round_up(ceil_log2(frame.x.extent), 2), tile_bits - round_up(y_bits, 2));
  return {power_of_two(x_bits), power_of_two(tile_bits - x_bits)};
}

ProgramSource program_for(ElementType from, ElementType to, const Scaling& scaling, Tile tile,
                          bool transposes) {
  using enum ElementType;
  if (from == to && scaling.is_identity()) from = to = unsigned_of_size(size_of(from));
  // Without arithmetic, a detour through float64 would round wide integers twice.
  const ElementType unscaled = from == float64 || to == float64 ? float64 : float32;
  // Shared memory's banks are 4 bytes wide.
  const ElementType slot = size_of(from) < 4 ? int32 : from;
  const std::int64_t slots = tile.width * tile.height + std::min(tile.width, tile.height);
  return {.entry = "memory/convert",
          .threads = 256,
          .shared_bytes = transposes ? slots * size_of(slot) : 16,
          .resident_groups = 4,
          .integers = {{"TILE_WIDTH", tile.width},
                       {"TILE_HEIGHT", tile.height},
                       {"TRANSPOSE", transposes},
                       {"SCALED", !scaling.is_identity()}},
          .types = {{"INPUT", from},
                    {"OUTPUT", to},
                    {"REAL", scaling.is_identity() ? unscaled : scaling.real_type(from, to)},
                    {"SLOT", slot}}};
}

/// Whether every line along `along` is dense and starts at a multiple of four elements.
bool has_quads(const ConvertFrame& frame, const AxisPair& along, std::int64_t AxisPair::*stride,
               const ConstView& view, std::int64_t offset) {
  std::int64_t bits = position_of({view.memory(), view.address().base}) / real_size(view) + offset;
  for (const AxisPair* axis : {&frame.channel, &frame.x, &frame.y, &frame.inner, &frame.outer}) {
    if (axis != &along) bits |= axis->*stride;
  }
  return along.*stride == 1 && bits % 4 == 0;
}

}  // namespace

void launch_convert(const Accelerator& device, const ConstView& source, const View& destination,
                    const Scaling& scaling, Stream stream) {
  std::vector<AxisPair> axes = axes_of(source, destination);
  ConvertFrame frame = take_frame(axes, source.type(), destination.type(), scaling);
  const Tile tile = tile_for(frame);
  const ProgramSource program = program_for(real_part_of(source.type()), real_part_of(destination.type()),
                                            scaling, tile, frame.transposes());
  const ElementType real = program.types.at("REAL");
  if (real == ElementType::float64 && !device.info.has_float64) {
    fail(ErrorKind::unsupported, "this conversion of {} to {} needs float64, which {} lacks; use the CPU",
         name_of(source.type()), name_of(destination.type()), device.info.id);
  }
  const auto kernel = device.make_kernel(program);
  const std::int64_t groups = frame.channel.extent * ceil_div(frame.x.extent, tile.width) *
                              ceil_div(frame.y.extent, tile.height) * frame.inner.extent * frame.outer.extent;
  for_each_offset(axes, [&](std::int64_t input, std::int64_t output) {
    frame.input_offset = source.address().offset / real_size(source) + input;
    frame.output_offset = destination.address().offset / real_size(destination) + output;
    frame.reads_quads = has_quads(frame, frame.transposes() ? frame.y : frame.x, &AxisPair::input_stride,
                                  source, frame.input_offset);
    frame.writes_quads =
        has_quads(frame, frame.x, &AxisPair::output_stride, destination, frame.output_offset);
    kernel->launch(groups,
                   {source.address(), destination.address(), frame, real_bytes(scaling.scale, real),
                    real_bytes(scaling.offset, real)},
                   stream);
  });
}

}  // namespace faltung
