#include "convolve/cpu/repair.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "convolve/cpu/tiling.hpp"

namespace faltung::cpu {
namespace {

/// Marks combine by `|`, under which NaN wins.
constexpr std::uint8_t huge_mark = 1;
constexpr std::uint8_t nan_mark = 3;

Problem summed_in_float64(Problem problem) {
  problem.sum_type = ElementType::float64;
  problem.batch = 1;
  return problem;
}

/// marks[i] |= marks[i + shift], eight at a time.
void merge_shifted(std::vector<std::uint8_t>& marks, std::int64_t shift) {
  std::uint8_t* mark = marks.data();
  const std::uint8_t* const end = mark + std::ssize(marks) - shift;
  for (std::uint64_t near = 0, far = 0; end - mark >= 8; mark += 8) {
    std::memcpy(&near, mark, 8);
    std::memcpy(&far, mark + shift, 8);
    near |= far;
    std::memcpy(mark, &near, 8);
  }
  for (; mark < end; ++mark) *mark |= mark[shift];
}

}  // namespace

Repair::Repair(const Problem& problem, Taps taps, const Triple& block)
    : problem_(problem),
      block_(block),
      direct_(summed_in_float64(problem), taps),
      scratch_(direct_.make_scratch()),
      to_output_(ElementType::float64, problem.output_type),
      marks_(volume(block)) {}

template <class T>
void Repair::set_aside(T* samples, std::int64_t first, std::int64_t count) {
  has_marks_ = true;
  std::uint8_t* const marks = marks_.data() + first;
  for (std::int64_t index = 0; index < count; ++index) {
    if (std::abs(samples[index]) < static_cast<T>(exceptional_magnitude)) continue;
    marks[index] = std::isnan(samples[index]) ? nan_mark : huge_mark;
    samples[index] = 0;
  }
}

template void Repair::set_aside(float*, std::int64_t, std::int64_t);
template void Repair::set_aside(double*, std::int64_t, std::int64_t);

/// Gives each element the marks of the window that starts there, by doubling. Windows that run over the end
/// of a row belong to no output.
void Repair::spread(std::size_t axis) {
  const Triple strides{block_[y_axis] * block_[x_axis], block_[x_axis], 1};
  for (std::int64_t covered = 1; covered < problem_.kernel[axis]; covered *= 2) {
    merge_shifted(marks_, std::min(covered, problem_.kernel[axis] - covered) * strides[axis]);
  }
}

void Repair::rewrite(const Item& item, const Box& outputs) {
  if (!has_marks_) return;
  for (const std::size_t axis : {z_axis, y_axis, x_axis}) spread(axis);
  const auto& [depth, height, width] = outputs.extent;
  for (std::int64_t z = 0; z < depth; ++z) {
    // Rows with equal marks go together, and share their samples.
    for (std::int64_t y = 0, rows = 1; y < height; y += rows) {
      const std::uint8_t* const marks = marks_.data() + (z * block_[y_axis] + y) * block_[x_axis];
      rows = 1;
      while (y + rows < height && std::equal(marks, marks + width, marks + rows * block_[x_axis])) ++rows;
      const Triple origin{outputs.origin[z_axis] + z, outputs.origin[y_axis] + y, outputs.origin[x_axis]};
      rewrite_rows(item, {origin, {1, rows, width}}, marks);
    }
  }
  std::ranges::fill(marks_, 0);
  has_marks_ = false;
}

void Repair::rewrite_rows(const Item& item, const Box& rows, const std::uint8_t* marks) const {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const std::uint8_t* const end = marks + rows.extent[x_axis];
  for (Box run = rows; marks < end; marks += run.extent[x_axis], run.origin[x_axis] += run.extent[x_axis]) {
    run.extent[x_axis] = std::find_if(marks, end, [&](std::uint8_t mark) { return mark != *marks; }) - marks;
    if (*marks == huge_mark) {
      const Tiling tiles(run, direct_.tile());
      for (std::int64_t tile = 0; tile < tiles.size(); ++tile) direct_.sum(item, tiles[tile], scratch_);
    } else if (*marks == nan_mark) {
      const Grid output = item.output.from(run.origin);
      for (std::int64_t y = 0; y < run.extent[y_axis]; ++y) {
        to_output_(&nan, 0, output.from({0, y, 0}).data, output.strides[x_axis], run.extent[x_axis]);
      }
    }
  }
}

}  // namespace faltung::cpu
