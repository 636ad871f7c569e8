#include "ops/convolve/cpu/direct_sum.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "ops/convolve/cpu/channels.hpp"
#include "ops/convolve/cpu/scans.hpp"
#include "ops/convolve/cpu/sparse_stencil.hpp"
#include "ops/convolve/cpu/tiling.hpp"
#include "runtime/cpu/interruption.hpp"

namespace faltung::convolution::cpu {
namespace {

/// Cuts the kernel into pieces of nearly equal size, none of them too flat for rows of sums to share.
std::vector<Box> cut_into_pieces(const Triple& kernel) {
  const std::int64_t width =
      std::min(kernel[x_axis], longest_sum / std::min(kernel[y_axis], 2 * shared_rows));
  const std::int64_t height = std::min(kernel[y_axis], longest_sum / width);
  const Tiling tiling({{}, kernel}, {longest_sum / (width * height), height, width});
  const Triple& counts = tiling.counts();
  std::vector<Box> pieces(tiling.size());
  for (std::int64_t index = 0; index < tiling.size(); ++index) {
    std::int64_t rest = index;
    for (std::size_t axis = 3; axis-- > 0; rest /= counts[axis]) {
      const std::int64_t place = rest % counts[axis];
      pieces[index].origin[axis] = place * kernel[axis] / counts[axis];
      pieces[index].extent[axis] = (place + 1) * kernel[axis] / counts[axis] - pieces[index].origin[axis];
    }
  }
  return pieces;
}

/// The least multiple of `step` that cuts `extent` into as few tiles as `most` does.
std::int64_t evened(std::int64_t extent, std::int64_t most, std::int64_t step) {
  return std::min(extent, round_up(ceil_div(extent, ceil_div(extent, most)), step));
}

}  // namespace

bool reads_in_place(const Problem& problem) {
  // More rows than this evict each other if the image's pitch is a power of two.
  constexpr std::int64_t most_rows = 11;
  return problem.input_type == problem.sum_type && problem.kernel[z_axis] == 1 &&
         problem.kernel[y_axis] <= most_rows;
}

Triple direct_tile(const Problem& problem) {
  constexpr std::int64_t width_step = 96;  // A whole number of blocks on every instruction set.
  constexpr std::int64_t cache_bytes = 320 * 1024;
  const Triple& kernel = problem.kernel;
  const Triple& output = problem.output;
  const std::int64_t room = cache_bytes / size_of(problem.sum_type);
  // Along an axis with taps, a longer tile copies less of its neighbours' samples.
  const bool is_flat = kernel[z_axis] == 1;
  const std::int64_t depth = evened(output[z_axis], is_flat ? 1 : 16, 1);
  const std::int64_t rows = kernel[y_axis] == 1 ? 8 : !is_flat || reads_in_place(problem) ? 16 : 64;
  const std::int64_t height = evened(output[y_axis], rows, shared_rows);
  const Triple samples = with_halo({depth, height, 1}, kernel);
  const std::int64_t width =
      std::clamp(room / (samples[z_axis] * samples[y_axis]) - kernel[x_axis], width_step, 128 * width_step);
  return {depth, height, evened(output[x_axis], width, width_step)};
}

template <class T>
DirectSum<T>::DirectSum(const Problem& problem)
    : problem_(problem),
      pieces_(cut_into_pieces(problem.kernel)),
      code_(stencil_code<T>()),
      reader_(problem),
      writer_(problem),
      tile_(direct_tile(problem)) {
  const std::int64_t channels = room_for_channels(problem);
  const Triple samples = with_halo(tile_, problem.kernel);
  const std::int64_t pitch = pitch_for(tile_[x_axis], channels);
  sample_count_ = samples[z_axis] * samples[y_axis] * pitch;
  sum_count_ = shared_rows * pitch;
}

/// An odd number of cache lines, so that the rows spread over the cache's sets.
template <class T>
std::int64_t DirectSum<T>::pitch_for(std::int64_t width, std::int64_t channels) const {
  constexpr std::int64_t line = 64 / sizeof(T);
  const std::int64_t samples =
      round_up(width * channels, code_.lanes) + (problem_.kernel[x_axis] - 1) * channels;
  return (ceil_div(samples, line) | 1) * line;
}

template <class T>
bool DirectSum<T>::sum(const Item& item, DirectTaps<T> taps, const Box& box, const Scratch<T>& scratch,
                       bool is_loaded) const {
  const Box interior = interior_of(item, box);
  if (volume(interior.extent) == 0) return sum_copied(item, taps, box, scratch.data(), is_loaded);
  const Triple& lead = problem_.lead;
  const auto& [z, y, x] = interior.origin;
  if (!sum_samples(item.input.from({z - lead[0], y - lead[1], x - lead[2]}), item, taps, interior,
                   scratch.data()))
    return false;
  Box rest = box;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    Box before = rest;
    before.extent[axis] = interior.origin[axis] - rest.origin[axis];
    Box after = rest;
    after.origin[axis] = interior.origin[axis] + interior.extent[axis];
    after.extent[axis] = rest.origin[axis] + rest.extent[axis] - after.origin[axis];
    for (const Box& border : {before, after}) {
      if (border.extent[axis] > 0 && !sum_copied(item, taps, border, scratch.data(), false)) return false;
    }
    rest.origin[axis] = interior.origin[axis];
    rest.extent[axis] = interior.extent[axis];
  }
  return true;
}

/// The part of a box that is worth summing straight from the input, which may be empty.
template <class T>
Box DirectSum<T>::interior_of(const Item& item, const Box& box) const {
  if (!reads_in_place(problem_) ||
      !holds_dense_rows(item.input, problem_.input_type, problem_.sum_type, item.channels)) {
    return {};
  }
  // Borders grow to whole blocks, which cost no more than a single row or column.
  const Triple steps{1, problem_.kernel[y_axis] < shared_rows - 1 ? 1 : shared_rows, code_.lanes};
  Box interior;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::int64_t lead = problem_.lead[axis];
    const std::int64_t begin = std::max(box.origin[axis], round_up(lead, steps[axis]));
    const std::int64_t end = std::min(box.origin[axis] + box.extent[axis],
                                      problem_.input[axis] - problem_.kernel[axis] + lead + 1);
    interior.origin[axis] = begin;
    interior.extent[axis] = std::max<std::int64_t>(end - begin, 0) / steps[axis] * steps[axis];
  }
  return interior.extent[x_axis] >= 4 * code_.block_width ? interior : Box{};
}

template <class T>
bool DirectSum<T>::sum_copied(const Item& item, DirectTaps<T> taps, const Box& box, T* scratch,
                              bool is_loaded) const {
  const Triple extent = with_halo(box.extent, problem_.kernel);
  const Grid samples = dense_grid(scratch, extent[y_axis], pitch_for(box.extent[x_axis], item.channels));
  if (!is_loaded) reader_.read(item, {box.origin, extent}, samples);
  return sum_samples(samples, item, taps, box, scratch);
}

template <class T>
bool DirectSum<T>::sum_samples(const Grid& samples, const Item& item, DirectTaps<T> taps, const Box& box,
                               T* scratch) const {
  constexpr std::int64_t size = sizeof(T);
  const auto& [depth, height, columns] = box.extent;
  const std::int64_t width = columns * item.channels;
  // Plain sums that need no conversion go from the registers to the output.
  const bool in_place = problem_.combination.rule == Rule::plain && width >= code_.lanes &&
                        holds_dense_rows(item.output, problem_.output_type, problem_.sum_type, item.channels);
  const Grid buffer = dense_grid(scratch + sample_count_, shared_rows, pitch_for(columns, item.channels));
  Stencil<T> stencil{.taps = taps.values,
                     .is_woven = taps.are_woven,
                     .kernel = problem_.kernel,
                     .pieces = pieces_,
                     .plane_pitch = samples.strides[z_axis] / size,
                     .row_pitch = samples.strides[y_axis] / size,
                     .tap_pitch = item.channels,
                     .sums_pitch = (in_place ? item.output : buffer).strides[y_axis] / size,
                     .width = in_place ? width : round_up(width, code_.lanes)};
  const bool is_long = pieces_.size() > 1;
  const std::int64_t step = in_place && !is_long && !problem_.interpolate ? height : shared_rows;
  for (std::int64_t z = 0; z < depth; ++z) {
    for (std::int64_t y = 0; y < height; y += step) {
      const Box strip{{box.origin[z_axis] + z, box.origin[y_axis] + y, box.origin[x_axis]},
                      {1, std::min(step, height - y), columns}};
      stencil.samples = reinterpret_cast<const T*>(samples.from({z, y, 0}).data);
      stencil.sums = reinterpret_cast<T*>(in_place ? item.output.from(strip.origin).data : buffer.data);
      stencil.rows = strip.extent[y_axis];
      if (is_long) Interruption::poll();
      problem_.skips_zeros ? sum_sparse(stencil) : code_.sum(stencil);
      for (std::int64_t row = 0; problem_.interpolate && row < stencil.rows; ++row) {
        if (scan_code<T>().count_nan(stencil.sums + row * stencil.sums_pitch, width) > 0) return false;
      }
      if (!in_place) writer_.write(buffer, strip, item);
    }
  }
  return true;
}

template class DirectSum<float>;
template class DirectSum<double>;

}  // namespace faltung::convolution::cpu
