// Along each axis a window falls into runs: the part inside the image, and stretches outside that repeat
// samples forwards, backwards or on the spot. Reading may mean decoding a file, so only runs whose samples
// are not in the window already are read. The others are then copied within it, one axis after another.

#include "ops/convolve/tiled/window.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "core/element_traits.hpp"
#include "core/layout.hpp"
#include "memory/host_copy.hpp"
#include "ops/convolve/problem.hpp"

namespace faltung::convolution::tiled {
namespace {

enum class Source { image, window, fill };

/// Position `first + i` of the window takes index `from + i * step` of the source.
struct Run {
  Source source;
  std::int64_t first;
  std::int64_t from;
  std::int64_t length = 1;
  std::int64_t step = 1;

  /// Takes in the single position that follows, if that continues the run.
  bool absorb(const Run& next) {
    const std::int64_t jump = next.from - (from + (length - 1) * step);
    const bool can_start = std::abs(jump) == 1 || (jump == 0 && source != Source::image);
    if (next.source != source || next.first != first + length || !(length == 1 ? can_start : jump == step))
      return false;
    step = jump;
    ++length;
    return true;
  }
};

std::vector<Run> runs_along(std::int64_t start, std::int64_t length, std::int64_t extent, Boundary boundary) {
  const std::int64_t begin = std::max<std::int64_t>(start, 0);
  const std::int64_t end = std::min(start + length, extent);
  std::vector<Run> runs{{Source::image, begin - start, begin, end - begin}};
  const auto add = [&](std::int64_t index) {
    const std::int64_t folded = fold_index(index, extent, boundary);
    Run run{Source::image, index - start, folded};
    if (folded < 0) run = {Source::fill, run.first, 0};
    if (folded >= begin && folded < end) run = {Source::window, run.first, folded - start};
    if (!runs.back().absorb(run)) runs.push_back(run);
  };
  for (std::int64_t index = start; index < begin; ++index) add(index);
  for (std::int64_t index = end; index < start + length; ++index) add(index);
  return runs;
}

View slice(const View& view, std::size_t axis, std::int64_t first, std::int64_t length, std::int64_t step) {
  Shape shape = view.shape();
  Strides strides = view.strides();
  const Address address = advanced(view.address(), first * strides[axis]);
  shape[axis] = length;
  strides[axis] *= step;
  return {address, view.type(), shape, strides};
}

/// Reads every combination of the image's runs along the axes that `start` does not have yet.
void read_runs(const std::vector<std::vector<Run>>& runs, const BoxReader& read, Shape& start,
               const View& part) {
  const std::size_t axis = start.size();
  if (axis == runs.size()) return read(start, part);
  for (const Run& run : runs[axis]) {
    if (run.source != Source::image) continue;
    const std::int64_t lowest = run.step < 0 ? run.length - 1 : 0;
    start.push_back(run.from - lowest);
    read_runs(runs, read, start, slice(part, axis, run.first + lowest, run.length, run.step));
    start.pop_back();
  }
}

}  // namespace

void read_window(const ExtendedImage& image, const BoxReader& read, const Shape& start, const View& window) {
  std::vector<std::vector<Run>> runs;
  runs.reserve(window.rank());
  for (std::size_t axis = 0; axis < window.rank(); ++axis) {
    runs.push_back(runs_along(start[axis], window.shape()[axis], image.shape[axis], image.boundary));
  }
  Shape corner;
  read_runs(runs, read, corner, window);
  for (std::size_t axis = 0; axis < window.rank(); ++axis) {
    for (const Run& run : runs[axis]) {
      const View part = slice(window, axis, run.first, run.length, 1);
      if (run.source == Source::window) {
        convert_on_host(slice(window, axis, run.from, run.length, run.step), part);
      } else if (run.source == Source::fill) {
        convert_on_host(ConstView(&image.fill, part.shape(), Strides(part.rank(), 0)), part);
      }
    }
  }
}

ElementType window_type(ElementType image, double fill, ElementType sum_type) {
  if (fill == 0) return image;
  if (is_complex(image)) return complex_of(sum_type);
  const Array stored(image, {1});
  double restored = 0;
  convert_on_host(ConstView(&fill, {1}), stored);
  convert_on_host(stored, View(&restored, {1}));
  return restored == fill ? image : sum_type;
}

}  // namespace faltung::convolution::tiled
