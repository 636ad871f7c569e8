// A copy is cut into tiles of two axes: the one along which the destination is densest and, if the source is
// densest along another, that one. So a transpose uses whole cache lines on both sides.

#include "memory/host_copy.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/axis_pairs.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "memory/cpu/row_scaler.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung {
namespace {

constexpr std::int64_t task_elements = power_of_two(17);
constexpr std::int64_t square_side = 64;
constexpr std::int64_t shortest_run = 8;

/// The axes from the destination's densest up, with those joined that continue each other on both sides.
std::vector<AxisPair> joined_loops(const ConstView& source, const View& destination) {
  std::vector<AxisPair> loops(source.rank());
  for (std::size_t axis = 0; axis < loops.size(); ++axis)
    loops[axis] = {source.shape()[axis], source.strides()[axis], destination.strides()[axis]};
  loops = merged(std::move(loops));
  std::ranges::reverse(loops);
  if (loops.size() < 2) loops.resize(2);
  return loops;
}

/// Puts the axis to run along first and the tile's other axis second. Returns how far to run at a time.
std::int64_t arrange_tile(std::vector<AxisPair>& loops) {
  const auto densest_source = std::ranges::min_element(loops, {}, [](const AxisPair& loop) {
    return loop.input_stride == 0 ? INT64_MAX : std::abs(loop.input_stride);
  });
  const bool transposes = densest_source != loops.begin();
  if (transposes) std::iter_swap(densest_source, loops.begin() + 1);
  if (loops[0].extent < shortest_run && loops[1].extent > loops[0].extent) {
    std::swap(loops[0], loops[1]);
    return 4 * square_side;
  }
  if (!transposes) return task_elements;
  return loops[1].extent < shortest_run ? 4 * square_side : square_side;
}

/// Replaces `loop` by one over steps of `step`, and returns the loop within a step.
AxisPair split_off(AxisPair& loop, std::int64_t step) {
  const AxisPair inner{std::min(step, loop.extent), loop.input_stride, loop.output_stride};
  loop = {ceil_div(loop.extent, inner.extent), loop.input_stride * inner.extent,
          loop.output_stride * inner.extent};
  return inner;
}

class TiledCopy {
 public:
  TiledCopy(const ConstView& source, const View& destination, const Scaling& scaling)
      : convert_(source.type(), destination.type(), scaling),
        move_(destination.type(), destination.type()),
        size_(size_of(destination.type())),
        from_(source.data()),
        to_(destination.data()),
        loops_(joined_loops(source, destination)) {
    const std::int64_t run = arrange_tile(loops_);
    is_square_ = run == square_side;
    width_ = loops_[0].extent;
    height_ = loops_[1].extent;
    run_ = split_off(loops_[0], run);
    rows_ = split_off(loops_[1], std::min(task_elements / run_.extent, square_side));
    for (const AxisPair& loop : loops_) tiles_ *= loop.extent;
  }

  void run() const {
    const std::int64_t step = ceil_div(task_elements, run_.extent * rows_.extent);
    parallel_for(ceil_div(tiles_, step), num_threads(), [this, step](std::int64_t task, int) {
      for (std::int64_t tile = task * step; tile < std::min(tiles_, (task + 1) * step); ++tile) copy(tile);
    });
  }

 private:
  void copy(std::int64_t tile) const {
    const std::int64_t width = std::min(run_.extent, width_ - tile % loops_[0].extent * run_.extent);
    const std::int64_t first_row = tile / loops_[0].extent % loops_[1].extent * rows_.extent;
    const std::byte* from = from_;
    std::byte* to = to_;
    for (const AxisPair& loop : loops_) {
      from += tile % loop.extent * loop.input_stride;
      to += tile % loop.extent * loop.output_stride;
      tile /= loop.extent;
    }
    const std::int64_t height = std::min(rows_.extent, height_ - first_row);
    if (is_square_) {
      transpose(from, to, height, width);
      return;
    }
    for (std::int64_t row = 0; row < height; ++row) {
      convert_(from + row * rows_.input_stride, run_.input_stride, to + row * rows_.output_stride,
               run_.output_stride, width);
    }
  }

  /// Through a buffer, since the source's lines would evict each other if its pitch is a power of two.
  void transpose(const std::byte* from, std::byte* to, std::int64_t height, std::int64_t width) const {
    constexpr std::int64_t widest_element = 16;
    std::array<std::byte, square_side*(square_side + 1) * widest_element> buffer;
    const std::int64_t pitch = (square_side + 1) * size_;
    for (std::int64_t column = 0; column < width; ++column) {
      convert_(from + column * run_.input_stride, rows_.input_stride, &buffer[column * pitch], size_, height);
    }
    for (std::int64_t row = 0; row < height; ++row) {
      move_(&buffer[row * size_], pitch, to + row * rows_.output_stride, run_.output_stride, width);
    }
  }

  RowScaler convert_;
  RowConverter move_;
  std::int64_t size_;
  bool is_square_ = false;
  const std::byte* from_;
  std::byte* to_;
  std::vector<AxisPair> loops_;  ///< Over tiles.
  AxisPair run_;
  AxisPair rows_;
  std::int64_t width_ = 0;
  std::int64_t height_ = 0;
  std::int64_t tiles_ = 1;
};

}  // namespace

void convert_on_host(const ConstView& source, const View& destination, const Scaling& scaling) {
  if (source.shape() != destination.shape()) {
    reject("cannot copy an array of {} into one of {}; the shapes must be equal", to_string(source.shape()),
           to_string(destination.shape()));
  }
  if (source.size() > 0) TiledCopy(source, destination, scaling).run();
}

}  // namespace faltung
