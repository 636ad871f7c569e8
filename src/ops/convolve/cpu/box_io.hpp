#pragma once

// The one load and the one store that every CPU method shares.

#include <cstddef>
#include <cstdint>
#include <optional>

#include "memory/cpu/row_converter.hpp"
#include "ops/convolve/problem.hpp"

namespace faltung::convolution::cpu {

struct Box {
  Triple origin{};
  Triple extent{};
};

constexpr Triple moved(const Triple& place, const Triple& by) {
  return {place[0] + by[0], place[1] + by[1], place[2] + by[2]};
}

/// In C order.
constexpr std::int64_t index_in(const Triple& shape, const Triple& place) {
  return (place[z_axis] * shape[y_axis] + place[y_axis]) * shape[x_axis] + place[x_axis];
}

constexpr Triple place_in(const Triple& shape, std::int64_t index) {
  const std::int64_t row = index / shape[x_axis];
  return {row / shape[y_axis], row % shape[y_axis], index % shape[x_axis]};
}

/// Elements in host memory along z, y and x. Strides are signed bytes.
struct Grid {
  std::byte* data = nullptr;
  Triple strides{};

  [[nodiscard]] Grid from(const Triple& index) const {
    return {data + index[0] * strides[0] + index[1] * strides[1] + index[2] * strides[2], strides};
  }
};

/// Rows of `width` elements without gaps, `height` to a plane.
template <class T>
Grid dense_grid(T* data, std::int64_t height, std::int64_t width) {
  constexpr std::int64_t size = sizeof(T);
  return {reinterpret_cast<std::byte*>(data), {height * width * size, width * size, size}};
}

/// Whether vectors of the `wanted` type can work on a grid of `type` as it is.
[[nodiscard]] bool holds_dense_rows(const Grid& grid, ElementType type, ElementType wanted,
                                    std::int64_t channels);

/// How far ahead of its use the caller's memory is asked for.
constexpr std::int64_t prefetch_bytes = 3072;

/// The operands of one item of a batch.
struct Item {
  Grid input;
  Grid output;
  std::array<Grid, most_others> others{};
  /// Above 1, that many items whose elements alternate in dense rows, as the channels of a colour image do.
  std::int64_t channels = 1;
  std::optional<double> fill = {};  ///< In place of the problem's.
  Constants constants{};
};

[[nodiscard]] Item item_of(const Operands& operands, std::int64_t index);

/// Reads the extended input as the problem's sum type. Index i + j holds what tap j meets for output i.
class BoxReader {
 public:
  explicit BoxReader(const Problem& problem);

  /// Gives zero where no output's window reaches. Rows of `to` are dense.
  void read(const Item& item, const Box& box, const Grid& to) const;

  /// Where the box lies in the input, if reading it would be a plain copy of dense rows.
  [[nodiscard]] std::optional<Grid> in_place(const Item& item, const Box& box) const;

 private:
  enum class Source { input, fill, zero };

  /// Indices along one axis that read the input at one step, or all hold one value.
  struct Segment {
    Source source = Source::input;
    std::int64_t count = 0;
    std::int64_t first = 0;
    std::int64_t step = 0;
  };

  [[nodiscard]] Segment segment_at(std::size_t axis, const Box& box, std::int64_t offset) const;
  void read_part(const Item& item, const std::array<Segment, 3>& part, const Grid& to) const;
  void fill(double value, const Grid& to, const Triple& extent) const;

  Problem problem_;
  std::int64_t input_size_;
  std::int64_t sum_size_;
  RowConverter from_input_;
  RowConverter from_double_;
};

/// Combines sums with the other arrays, and converts the results to the output's type.
class BoxWriter {
 public:
  explicit BoxWriter(const Problem& problem);

  /// Rows of `from` are dense.
  void write(const Grid& from, const Box& box, const Item& item) const;

 private:
  template <class T>
  void write_combined(const Grid& from, const Item& item, const Triple& extent) const;

  Combination combination_;
  ElementType output_type_;
  std::vector<RowConverter> from_others_;
  std::int64_t sum_size_;
  RowConverter to_output_;
  RowConverter move_;  ///< Of sums.
};

}  // namespace faltung::convolution::cpu
