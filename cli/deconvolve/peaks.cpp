#include "deconvolve/peaks.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "files/samples.hpp"
#include "io/type_range.hpp"
#include "memory/host_copy.hpp"

namespace faltung::cli {
namespace {

double greatest_of(ElementType type) {
  if (io::is_whole(type)) return io::range_of(type).greatest;
  return type == ElementType::float16 ? 65504 : INFINITY;
}

}  // namespace

Peaks::Peaks(const Job& job, const io::ImageHeader& result)
    : job_(job), result_(result), greatest_(greatest_of(result.type)) {}

void Peaks::check(const Shape& start, const ConstView& box) {
  Shape light = box.shape();
  const std::optional<std::size_t> axis = alpha_axis(result_);
  if (axis && alpha_within(result_, {start, light})) --light[*axis];
  if (std::isinf(greatest_) || element_count(light) == 0) return;
  std::vector<double> values;
  for (const Box& slab : slabs(light, power_of_two(14))) {
    values.resize(element_count(slab.shape));
    convert_on_host(part_of(box, slab), View(values.data(), slab.shape));
    peak_ = std::max(peak_, std::ranges::max(values));
    clipped_ += std::ranges::count_if(values, [&](double value) { return value > greatest_ + 0.5; });
  }
  if (clipped_ == 0 || job_.format == io::Format::png) return;
  reject(
      "{}: the result holds {:.6g}, which {} cannot; leave out --dtype, and then scale or clip the result "
      "with 'faltung convert'",
      job_.output.string(), peak_, name_of(result_.type));
}

void Peaks::report() const {
  if (clipped_ == 0) return;
  job_.notes.insert(
      fmt::format("{}: {} value{} of up to {:.6g} clipped to {}; .tif, .fits and .npy hold floats",
                  job_.output.string(), clipped_, clipped_ == 1 ? "" : "s", peak_, greatest_));
}

}  // namespace faltung::cli
