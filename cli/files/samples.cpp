#include "files/samples.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/layout.hpp"
#include "io/box.hpp"
#include "io/gaps.hpp"
#include "io/naming.hpp"
#include "io/type_range.hpp"
#include "memory/host_copy.hpp"

namespace faltung::cli {

std::optional<std::size_t> alpha_axis(const io::ImageHeader& image) {
  const std::size_t axis = image.axes.find('S');
  if (image.alpha == io::Alpha::none || axis == std::string::npos) return {};
  return axis;
}

std::optional<Box> alpha_within(const io::ImageHeader& image, const Box& box) {
  const std::optional<std::size_t> axis = alpha_axis(image);
  if (!axis || box.start[*axis] + box.shape[*axis] < image.shape[*axis]) return {};
  Box part{Shape(box.shape.size(), 0), box.shape};
  part.start[*axis] = std::exchange(part.shape[*axis], 1) - 1;
  return part;
}

bool has_gaps(io::ImageReader& reader) {
  const io::ImageHeader& header = reader.header();
  if (element_count(header.shape) == 0) return false;
  return std::ranges::any_of(slabs(header.shape, power_of_two(20)), [&](const Box& box) {
    const Array values(header.type, box.shape);
    reader.read(box.start, values);
    return std::ranges::count(io::find_gaps(values, header.nodata.value_or(NAN)), 1) > 0;
  });
}

void refuse_gaps(io::ImageReader& reader) {
  if (!reader.header().nodata || !has_gaps(reader)) return;
  reject("{}: has gaps, marked as {}; fill them first, as 'faltung convolve --nan interpolate' does",
         reader.path().string(), *reader.header().nodata);
}

void refuse_unfilterable(const io::ImageReader& reader) {
  const std::string& cause = reader.header().unfilterable;
  if (!cause.empty()) reject("{}: cannot be filtered, since {}", reader.path().string(), cause);
}

Samples::Samples(io::ImageReader& reader, std::optional<double> nodata)
    : reader_(reader), header_(reader.header()) {
  if (nodata) header_.nodata = nodata;
  for (const std::optional<double>& mark : {nodata, reader.header().nodata}) {
    if (mark && !std::isnan(*mark)) marks_.push_back(*mark);
  }
  if (!marks_.empty()) header_.type = io::with_nan(header_.type);
}

void Samples::read(const Shape& start, const View& destination) {
  if (held_) return convert_on_host(part_of(*held_, {start, destination.shape()}), destination);
  const std::lock_guard lock(turn_);
  if (marks_.empty()) return reader_.read(start, destination);
  io::for_each_piece(destination.shape(), header_.type, [&](Shape first, const Shape& extents) {
    const View piece = part_of(destination, {first, extents});
    std::ranges::transform(first, start, first.begin(), std::plus{});
    read_marked({first, extents}, piece);
  });
}

void Samples::read_marked(const Box& box, const View& destination) {
  const Array numbers(reader_.header().type, box.shape);
  reader_.read(box.start, numbers);
  const Array values(header_.type, box.shape);
  convert_on_host(numbers, values);
  for (const double mark : marks_) io::fill_gaps(values, io::find_gaps(numbers, mark), NAN);
  if (const std::optional<Box> alpha = alpha_within(header_, box))
    convert_on_host(part_of(numbers, *alpha), part_of(values, *alpha));
  convert_on_host(values, destination);
}

const Array& Samples::hold() {
  if (held_) return *held_;
  const Array whole = io::naming(reader_.path().native(), [&] { return Array(header_.type, header_.shape); });
  read(Shape(whole.rank(), 0), whole);
  return held_.emplace(whole);
}

}  // namespace faltung::cli
