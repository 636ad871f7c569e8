#include "fuzz/images.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numeric>

#include "core/layout.hpp"
#include "io/box.hpp"
#include "io/image_file.hpp"
#include "io/medical/text_header.hpp"
#include "io/text.hpp"
#include "memory/host_copy.hpp"
#include "runtime/cache_folder.hpp"

namespace faltung::fuzz {
namespace {

constexpr std::int64_t most_pixels = 1 << 12;

/// Formats differ in the axes of length 1 that they need, and in the types that they have.
bool has_same_pixels(const ConstView& first, const ConstView& second) {
  const auto contents = [](const ConstView& view) {
    std::vector<std::complex<double>> values(view.size());
    convert_on_host(view, View(values.data(), view.shape()));
    Shape extents = view.shape();
    std::erase(extents, 1);
    return std::pair{extents, values};
  };
  const auto is_same_part = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  const auto is_same = [&](std::complex<double> a, std::complex<double> b) {
    return is_same_part(a.real(), b.real()) && is_same_part(a.imag(), b.imag());
  };
  const auto [left, right] = std::pair{contents(first), contents(second)};
  return left.first == right.first && std::ranges::equal(left.second, right.second, is_same);
}

void require_consistent(const io::ImageHeader& header) {
  require(header.axes.empty() || header.axes.size() == header.shape.size());
  require(header.scales.empty() || header.scales.size() == header.shape.size());
  require(!header.pose || header.pose->directions.size() == header.shape.size());
  for (const io::AxisScale& scale : header.scales) require(scale.step >= 0);
}

void read_second_half(io::ImageReader& reader, const View& whole) {
  Shape start;
  Shape extents;
  for (const std::int64_t extent : whole.shape()) extents.push_back(extent - start.emplace_back(extent / 2));
  const Array box(whole.type(), extents);
  without_error([&] { reader.read(start, box); });
  require(has_same_pixels(box, part_of(whole, {start, extents})));
}

void rewrite(const Path& copy, const io::ImageHeader& header, const ConstView& pixels) {
  remove(copy);
  try {
    io::write_image(copy, header, pixels);
  } catch (const Error& error) {
    require(error.kind() == ErrorKind::invalid_argument, error.what());
    return require_readable(error.what());
  }
  const io::Image again = without_error([&] { return io::read_image(copy); });
  require_consistent(again.header);
  // A vector's components may be reordered or turned.
  if (!header.is_vector) require(has_same_pixels(again.pixels, pixels), copy.native());
}

void place_obliquely(io::ImageHeader& header) {
  io::Pose& pose = header.pose.emplace(io::Pose{.origin = {1, -2, 3}});
  for (const char axis : header.axes) {
    header.scales.push_back({1.5, axis == 'T' ? "s" : "mm"});
    pose.directions.push_back(axis == 'X'   ? io::WorldVector{0.6, 0.8, 0}
                              : axis == 'Y' ? io::WorldVector{-0.8, 0.6, 0}
                                            : io::WorldVector{0, 0, axis == 'Z' ? 1.0 : 0.0});
  }
}

}  // namespace

void read_and_rewrite(const Path& file) {
  io::ImageReader reader(file);
  const io::ImageHeader& header = reader.header();
  require_consistent(header);
  if (element_count(header.shape) > most_pixels) return;
  const Array pixels(header.type, header.shape);
  reader.read(Shape(header.shape.size(), 0), pixels);
  if (pixels.size() > 0) read_second_half(reader, pixels);

  // One other format for each input, since writing takes most of the time.
  constexpr std::array others{"copy.tif", "copy.ome.tif", "copy.nii", "copy.nrrd", "copy.mha", "copy.npy"};
  rewrite(file.parent_path() / ("copy" + file.extension().string()), header, pixels);
  rewrite(file.parent_path() / others.at(file_size(file) % others.size()), header, pixels);
}

Inputs written_images(const Path& file, bool compress) {
  using enum ElementType;
  Inputs inputs;
  for (io::ImageHeader header : {io::ImageHeader{{5}, float64},
                                 {{2, 3, 3}, uint8, "YXS"},
                                 {{2, 2, 3}, int16, "ZYX"},
                                 {{2, 2, 1, 2}, float32, "TZYX"}}) {
    if (!header.axes.empty()) place_obliquely(header);
    header.compress = compress;
    std::vector<std::int32_t> values(element_count(header.shape));
    std::iota(values.begin(), values.end(), 1);
    io::write_image(file, header, ConstView(values.data(), header.shape));
    inputs.push_back(read_file_or_nothing(file));
  }
  return inputs;
}

bool may_name_another_folder(std::string_view header) {
  return std::ranges::any_of(io::split(header, "\r\n"), [](std::string_view line) {
    return line.find('/') != std::string_view::npos &&
           io::Fields::key_of(line).find("datafile") != std::string::npos;
  });
}

}  // namespace faltung::fuzz
