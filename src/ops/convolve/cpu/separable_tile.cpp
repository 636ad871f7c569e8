// The pass along x comes last. The others then need no samples beyond the ends of a row, and read the input
// where it lies if it has the sum type.

#include "ops/convolve/cpu/separable_tile.hpp"

#include <algorithm>

#include "ops/convolve/cpu/channels.hpp"
#include "ops/convolve/cpu/tiling.hpp"

namespace faltung::convolution::cpu {
namespace {

template <class T>
constexpr std::int64_t cache_line = 64 / sizeof(T);

/// An odd number of cache lines, so that slices spread over the cache's sets.
template <class T>
std::int64_t pitch_for(std::int64_t elements) {
  return (ceil_div(elements, cache_line<T>) | 1) * cache_line<T>;
}

}  // namespace

Triple separable_tile(const Problem& problem) {
  const Triple& kernel = problem.kernel;
  const Triple& output = problem.output;
  const bool is_flat = kernel[z_axis] == 1;
  // Along the first axis with taps, tiles share only loads. Along the others they repeat sums.
  const auto first = [&](Axis axis) {
    return std::max<std::int64_t>(64, std::min(4 * kernel[axis], output[axis] / 4));
  };
  const auto later = [&](Axis axis, std::int64_t least) { return std::max(least, 4 * kernel[axis]); };
  Triple tile = is_flat ? Triple{1, first(y_axis),
                                 later(x_axis, (reads_in_place(problem) ? 8192 : 2048) / problem.channels)}
                        : Triple{first(z_axis), later(y_axis, 32), later(x_axis, 512 / problem.channels)};
  const Triple steps{shared_rows, shared_rows, 32};
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    const std::int64_t even = ceil_div(output[axis], ceil_div(output[axis], tile[axis]));
    tile[axis] = std::min(output[axis], tile[axis] == 1 ? 1 : round_up(even, steps[axis]));
  }
  return tile;
}

Triple separable_samples(const Problem& problem) {
  const Triple tile = separable_tile(problem);
  Triple most{};
  Reach reach;
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    for (Box box; box.origin[axis] < problem.output[axis]; box.origin[axis] += tile[axis]) {
      box.extent[axis] = std::min(tile[axis], problem.output[axis] - box.origin[axis]);
      reach.cover(problem, axis, box, axis != x_axis);
      most[axis] = std::max(most[axis], reach.count());
    }
  }
  return most;
}

template <class T>
SeparableTile<T>::SeparableTile(const Problem& problem)
    : problem_(problem),
      reader_(problem),
      writer_(problem),
      samples_(separable_samples(problem)),
      row_pitch_(pitch_for<T>(with_halo(separable_tile(problem), problem.kernel)[x_axis] *
                                  room_for_channels(problem) +
                              cache_line<T>)),
      along_y_(problem.kernel[y_axis], samples_[y_axis], row_pitch_),
      along_x_(problem, row_pitch_),
      sums_(row_pitch_) {
  if (problem.kernel[z_axis] == 1) return;
  const std::int64_t row = round_up(samples_[x_axis] * room_for_channels(problem), cache_line<T>);
  along_z_.emplace(problem.kernel[z_axis], samples_[z_axis], pitch_for<T>(samples_[y_axis] * row));
}

template <class T>
std::int64_t SeparableTile<T>::bytes() const {
  return (along_z_ ? along_z_->bytes() : 0) + along_y_.bytes() + along_x_.bytes() + sums_.bytes();
}

template <class T>
void SeparableTile<T>::sum(const Item& item, const Lines<T>& lines, const Box& box) {
  item_ = item;
  lines_ = &lines;
  box_ = box;
  for (const Axis axis : {z_axis, y_axis, x_axis}) reach_[axis].cover(problem_, axis, box, axis != x_axis);
  along_x_.start(lines.along[x_axis], item.channels, box.extent[x_axis] * item.channels);
  const ElementType type = problem_.output_type;
  to_output_ = nullptr;
  if (problem_.combination.rule == Rule::plain && holds_dense_rows(item.output, type, type, item.channels)) {
    if (lines.has_small_sums && problem_.kernel[x_axis] <= longest_sum)
      to_output_ = along_x_.code().sum_and_round;
    if (type == problem_.sum_type) to_output_ = along_x_.code().sum;
  }
  if (!along_z_) {
    for (std::int64_t z = 0; z < box.extent[z_axis]; ++z) sum_input_plane(z);
    return;
  }
  const Reach& rows = reach_[y_axis];
  const Reach& columns = reach_[x_axis];
  const std::int64_t pitch = round_up(columns.count() * item.channels, cache_line<T>);
  const auto load = [&](std::int64_t index) {
    const Box plane{{reach_[z_axis].first() + index, rows.first(), columns.first()},
                    {1, rows.count(), columns.count()}};
    return along_z_->hold(
        index, [&](T* memory) { reader_.read(item, plane, dense_grid(memory, rows.count(), pitch)); });
  };
  along_z_->run(lines.along[z_axis], reach_[z_axis], {box.extent[z_axis], rows.count() * pitch}, load,
                [&](std::int64_t z, const T* plane) {
                  sum_plane(z, [&](std::int64_t row) { return plane + row * pitch; });
                });
}

template <class T>
void SeparableTile<T>::sum_input_plane(std::int64_t z) {
  const Box plane{{box_.origin[z_axis] + z, reach_[y_axis].first(), reach_[x_axis].first()},
                  {1, reach_[y_axis].count(), reach_[x_axis].count()}};
  // Many rows evict each other if the image's pitch is a multiple of a page.
  const bool may_stay = reads_in_place(problem_) || item_.input.strides[y_axis] % 2048 != 0;
  const std::optional<Grid> input = may_stay ? reader_.in_place(item_, plane) : std::nullopt;
  sum_plane(z, [&](std::int64_t row) {
    if (input) return reinterpret_cast<const T*>(input->from({0, row, 0}).data);
    return along_y_.hold(row, [&](T* memory) {
      reader_.read(item_, {moved(plane.origin, {0, row, 0}), {1, 1, plane.extent[x_axis]}},
                   dense_grid(memory, 1, row_pitch_));
    });
  });
}

template <class T>
template <class Source>
void SeparableTile<T>::sum_plane(std::int64_t z, const Source& source) {
  const std::int64_t before = reach_[x_axis].before() * item_.channels;
  const std::int64_t width = reach_[x_axis].count() * item_.channels;
  along_y_.run(lines_->along[y_axis], reach_[y_axis],
               {box_.extent[y_axis], width, round_up(before, cache_line<T>)}, source,
               [&](std::int64_t y, T* row) {
                 reach_[x_axis].extend(row, item_.channels, lines_->along[x_axis].fill);
                 store(along_x_.terms_of(row - before), moved(box_.origin, {z, y, 0}));
               });
}

template <class T>
void SeparableTile<T>::store(const Terms<T>& terms, const Triple& place) {
  if (to_output_ != nullptr) return to_output_(terms, item_.output.from(place).data);
  along_x_.code().sum(terms, sums_.data());
  writer_.write(dense_grid(sums_.data(), 1, row_pitch_), {place, {1, 1, box_.extent[x_axis]}}, item_);
}

template class SeparableTile<float>;
template class SeparableTile<double>;

}  // namespace faltung::convolution::cpu
