// Along each axis a boundary rule is a few straight runs through the input, so any box of the extended input
// is a few strided copies.

#include "ops/convolve/cpu/box_io.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <utility>

namespace faltung::convolution::cpu {
namespace {

/// Rows shorter than this cost more in calls than in elements.
constexpr std::int64_t shortest_row = 4;

constexpr std::int64_t cache_line = 64;

/// The hardware does not foresee the jump from one short row of an image to the next. GCC sees no effect in
/// this function, and would drop a call to it.
[[gnu::always_inline]] inline void prefetch_row(const std::byte* row, std::int64_t bytes) {
  constexpr std::int64_t longest = 4096;
  if (bytes < cache_line || bytes > longest) return;
  for (std::int64_t offset = 0; offset < bytes + cache_line; offset += cache_line) {
    __builtin_prefetch(row + offset);
  }
}

/// `image` is whichever of the two grids lies in the caller's memory.
void convert_box(const RowConverter& convert, const Grid& from, const Grid& to, const Triple& extent,
                 const Grid& image) {
  const bool by_columns = extent[x_axis] < shortest_row && extent[y_axis] > extent[x_axis];
  const std::size_t along = by_columns ? y_axis : x_axis;
  const std::size_t across = by_columns ? x_axis : y_axis;
  const std::int64_t row_bytes = extent[along] * image.strides[along];
  const bool has_gaps = std::abs(image.strides[across]) > row_bytes;
  const std::int64_t rows_ahead = 1 + prefetch_bytes / (std::abs(row_bytes) + cache_line);
  for (std::int64_t z = 0; z < extent[z_axis]; ++z) {
    for (std::int64_t row = 0; row < extent[across]; ++row) {
      const auto start = [&](const Grid& grid) {
        return grid.data + z * grid.strides[z_axis] + row * grid.strides[across];
      };
      if (has_gaps) prefetch_row(start(image) + rows_ahead * image.strides[across], row_bytes);
      convert(start(from), from.strides[along], start(to), to.strides[along], extent[along]);
    }
  }
}

Grid with_x_stride(Grid grid, std::int64_t stride) {
  grid.strides[x_axis] = stride;
  return grid;
}

/// Part of a row of each other array and of the output, as the sum type.
constexpr std::int64_t combined_at_once = 512;
template <class T>
using OtherRows = std::array<std::array<T, combined_at_once>, most_others + 1>;

/// `Whole` is the integer that C converts through.
template <class Whole, class T>
auto truncation(ElementType type, T margin) {
  using Bits = std::make_unsigned_t<Whole>;
  const Bits mask = ~Bits{0} >> (8 * (sizeof(Bits) - size_of(type)));
  const bool is_signed = type == ElementType::int8 || type == ElementType::int16 || mask == ~Bits{0};
  const Bits sign = is_signed ? mask / 2 + 1 : 0;
  return [=](T sum, T) {
    constexpr auto least = static_cast<T>(std::numeric_limits<Whole>::min());
    const T value = sum + std::copysign(margin, sum);
    const auto bits = static_cast<Bits>(static_cast<Whole>(std::abs(value) < -least ? value : least));
    return static_cast<T>(static_cast<Whole>(((bits & mask) ^ sign) - sign));
  };
}

/// The results take the place of the first other array's elements. The second's may change too.
template <class T>
void combine(Rule rule, const Constants& constants, ElementType output, const T* sums, OtherRows<T>& others,
             std::int64_t count) {
  const auto apply = [&](auto function) {
    std::transform(sums, sums + count, others[0].begin(), others[0].begin(), function);
  };
  const auto constant = static_cast<T>(constants[0]);
  const auto second = static_cast<T>(constants[1]);
  const auto third = static_cast<T>(constants[2]);
  switch (rule) {
    case Rule::ratio:
      return apply([=](T sum, T other) {
        const T ratio = std::max(other + constant, T{0}) / std::max(sum + second, third) - 1;
        return std::abs(other) <= std::numeric_limits<T>::max() ? ratio : 0;
      });
    case Rule::update:
      for (std::int64_t index = 0; index < count; ++index) {
        const T next = others[2][index] * std::max(1 + sums[index] * others[0][index], T{0});
        others[0][index] = std::max(next + constant * (next - others[1][index]), second * next + third);
        others[1][index] = next;
      }
      return;
    case Rule::plain:
      return apply([](T sum, T) { return sum; });
    case Rule::add:
      return apply([](T sum, T other) { return other + sum; });
    case Rule::divide:
      return apply(
          [](T sum, T other) { return other != 0 ? sum / other : std::numeric_limits<T>::quiet_NaN(); });
    case Rule::keep_gaps:
      return apply([](T sum, T other) { return std::isnan(other) ? other : sum; });
    case Rule::truncate:
      if (size_of(output) > 4 || output == ElementType::uint32)
        return apply(truncation<std::int64_t>(output, constant));
      return apply(truncation<std::int32_t>(output, constant));
  }
}

}  // namespace

bool holds_dense_rows(const Grid& grid, ElementType type, ElementType wanted, std::int64_t channels) {
  const std::int64_t size = size_of(wanted);
  const auto offsets =
      reinterpret_cast<std::intptr_t>(grid.data) | grid.strides[z_axis] | grid.strides[y_axis];
  return type == wanted && grid.strides[x_axis] == size * channels && (offsets & (size - 1)) == 0;
}

Item item_of(const Operands& operands, std::int64_t index) {
  const std::int64_t round = index / operands.stack.count;
  const auto grid_of = [&](const Operand& operand) -> Grid {
    auto* const base = static_cast<std::byte*>(operand.address.base);
    return {base + operand.address.offset + index * operand.batch_stride + round * operand.round_stride,
            operand.strides};
  };
  return {grid_of(operands.input),
          grid_of(operands.output),
          {grid_of(operands.others[0]), grid_of(operands.others[1])},
          1,
          std::nullopt,
          operands.constants};
}

BoxReader::BoxReader(const Problem& problem)
    : problem_(problem),
      input_size_(size_of(problem.input_type)),
      sum_size_(size_of(problem.sum_type)),
      from_input_(problem.input_type, problem.sum_type),
      from_double_(ElementType::float64, problem.sum_type) {}

void BoxReader::read(const Item& item, const Box& box, const Grid& to) const {
  const Grid pixels = with_x_stride(to, sum_size_ * item.channels);
  std::array<Segment, 3> part;
  for (std::int64_t z = 0; z < box.extent[z_axis]; z += part[z_axis].count) {
    part[z_axis] = segment_at(z_axis, box, z);
    for (std::int64_t y = 0; y < box.extent[y_axis]; y += part[y_axis].count) {
      part[y_axis] = segment_at(y_axis, box, y);
      for (std::int64_t x = 0; x < box.extent[x_axis]; x += part[x_axis].count) {
        part[x_axis] = segment_at(x_axis, box, x);
        read_part(item, part, pixels.from({z, y, x}));
      }
    }
  }
}

std::optional<Grid> BoxReader::in_place(const Item& item, const Box& box) const {
  if (!holds_dense_rows(item.input, problem_.input_type, problem_.sum_type, item.channels))
    return std::nullopt;
  Triple first{};
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    first[axis] = box.origin[axis] - problem_.lead[axis];
    const std::int64_t reached = problem_.output[axis] + problem_.kernel[axis] - 1 - problem_.lead[axis];
    if (first[axis] < 0 || first[axis] + box.extent[axis] > std::min(problem_.input[axis], reached))
      return std::nullopt;
  }
  return item.input.from(first);
}

BoxReader::Segment BoxReader::segment_at(std::size_t axis, const Box& box, std::int64_t offset) const {
  const std::int64_t position = box.origin[axis] + offset;
  const std::int64_t reached = problem_.output[axis] + problem_.kernel[axis] - 1;
  if (position >= reached) return {Source::zero, box.extent[axis] - offset};

  const std::int64_t extent = problem_.input[axis];
  const std::int64_t index = position - problem_.lead[axis];
  std::int64_t count = std::min(box.extent[axis] - offset, reached - position);
  if (index >= 0 && index < extent) return {Source::input, std::min(count, extent - index), index, 1};
  if (index < 0) count = std::min(count, -index);
  if (problem_.boundary == Boundary::constant) return {Source::fill, count};

  const std::int64_t first = fold_index(index, extent, problem_.boundary);
  if (problem_.boundary == Boundary::nearest || extent == 1) return {Source::input, count, first, 0};
  const std::int64_t step = fold_index(index + 1, extent, problem_.boundary) - first;
  if (std::abs(step) != 1) return {Source::input, 1, first, 1};
  return {Source::input, std::min(count, step > 0 ? extent - first : first + 1), first, step};
}

void BoxReader::read_part(const Item& item, const std::array<Segment, 3>& part, const Grid& to) const {
  const auto& [z, y, x] = part;
  const Triple samples{z.count, y.count, x.count * item.channels};
  const Source source = std::max({z.source, y.source, x.source});
  if (source != Source::input) {
    fill(source == Source::fill ? item.fill.value_or(problem_.fill) : 0, with_x_stride(to, sum_size_),
         samples);
    return;
  }
  Grid from = item.input.from({z.first, y.first, x.first});
  for (std::size_t axis = 0; axis < part.size(); ++axis) from.strides[axis] *= part[axis].step;
  if (item.channels > 1 && x.step == 1) {
    from.strides[x_axis] = input_size_;
    convert_box(from_input_, from, with_x_stride(to, sum_size_), samples, from);
    return;
  }
  for (std::int64_t channel = 0; channel < item.channels; ++channel, from.data += input_size_) {
    convert_box(from_input_, from, {to.data + channel * sum_size_, to.strides}, {z.count, y.count, x.count},
                from);
  }
}

void BoxReader::fill(double value, const Grid& to, const Triple& extent) const {
  if (std::bit_cast<std::uint64_t>(value) != 0 || extent[x_axis] < shortest_row) {
    const Grid constant{reinterpret_cast<std::byte*>(&value), {0, 0, 0}};
    convert_box(from_double_, constant, to, extent, constant);
    return;
  }
  for (std::int64_t z = 0; z < extent[z_axis]; ++z) {
    for (std::int64_t y = 0; y < extent[y_axis]; ++y) {
      std::memset(to.from({z, y, 0}).data, 0, extent[x_axis] * sum_size_);
    }
  }
}

BoxWriter::BoxWriter(const Problem& problem)
    : combination_(problem.combination),
      output_type_(problem.output_type),
      sum_size_(size_of(problem.sum_type)),
      to_output_(problem.sum_type, problem.output_type),
      move_(problem.sum_type, problem.sum_type) {
  for (const ElementType type : combination_.other_types) from_others_.emplace_back(type, problem.sum_type);
}

void BoxWriter::write(const Grid& from, const Box& box, const Item& item) const {
  // The channels of an image are stored as one long row.
  const auto in_box = [&](const Grid& grid) {
    return with_x_stride(grid.from(box.origin), grid.strides[x_axis] / item.channels);
  };
  const Item part{{}, in_box(item.output), {in_box(item.others[0]), in_box(item.others[1])},
                  1,  std::nullopt,        item.constants};
  const Triple samples{box.extent[z_axis], box.extent[y_axis], box.extent[x_axis] * item.channels};
  if (combination_.rule == Rule::plain)
    return convert_box(to_output_, with_x_stride(from, sum_size_), part.output, samples, part.output);
  return sum_size_ == sizeof(float) ? write_combined<float>(from, part, samples)
                                    : write_combined<double>(from, part, samples);
}

template <class T>
void BoxWriter::write_combined(const Grid& from, const Item& item, const Triple& extent) const {
  OtherRows<T> others;
  if (from_others_.empty()) std::fill_n(others[0].begin(), std::min(combined_at_once, extent[x_axis]), T{});
  for (std::int64_t row = 0; row < extent[z_axis] * extent[y_axis]; ++row) {
    Triple place{row / extent[y_axis], row % extent[y_axis], 0};
    const T* const sums = reinterpret_cast<const T*>(from.from(place).data);
    for (; place[x_axis] < extent[x_axis]; place[x_axis] += combined_at_once) {
      const std::int64_t count = std::min(combined_at_once, extent[x_axis] - place[x_axis]);
      for (std::size_t index = 0; index < from_others_.size(); ++index) {
        const Grid other = item.others.at(index).from(place);
        from_others_[index](other.data, other.strides[x_axis], others.at(index).data(), sizeof(T), count);
      }
      const Rule rule = combination_.rule;
      if (rule == Rule::update)
        move_(item.output.from(place).data, item.output.strides[x_axis], others[2].data(), sizeof(T), count);
      combine(rule, item.constants, output_type_, sums + place[x_axis], others, count);
      if (rule == Rule::update)
        move_(others[1].data(), sizeof(T), item.others[1].from(place).data, item.others[1].strides[x_axis],
              count);
      to_output_(others[0].data(), sizeof(T), item.output.from(place).data, item.output.strides[x_axis],
                 count);
    }
  }
}

}  // namespace faltung::convolution::cpu
