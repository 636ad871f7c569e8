#include "io/kernel/kernel.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <complex>
#include <cstring>

#include "core/arithmetic.hpp"
#include "core/element_traits.hpp"
#include "core/layout.hpp"
#include "io/box.hpp"
#include "io/file.hpp"
#include "io/image_file.hpp"
#include "io/naming.hpp"
#include "io/text.hpp"
#include "memory/host_copy.hpp"

namespace faltung::io {
namespace {

constexpr std::int64_t longest_table = power_of_two(26);

/// Also from a pipe. Stops at the first sign that this is no text.
std::string read_table_text(const std::string& path, std::string_view expectation) {
  const std::unique_ptr<std::FILE, CloseStream> stream(std::fopen(path.c_str(), "rbe"));
  if (!stream) reject("cannot open: {}; {}", std::strerror(errno), expectation);
  std::string text;
  std::string chunk(1 << 16, '\0');
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), stream.get())) {
    if (chunk.find('\0') < count) {
      reject("neither an image file nor UTF-8 text; save a table as UTF-8 text or CSV");
    }
    text.append(chunk, 0, count);
    if (std::ssize(text) > longest_table) reject("a text table may have 64 MiB at most; save it as .npy");
  }
  if (std::ferror(stream.get()) != 0) reject("cannot read: {}", std::strerror(errno));
  return text;
}

/// The colours that differ. Drawing programs save grey pictures in colour, and add an opaque alpha.
std::int64_t count_colours(const Image& image, std::size_t axis) {
  Shape extents = image.pixels.shape();
  std::int64_t colours = std::exchange(extents[axis], 1);
  std::vector<std::vector<std::complex<double>>> planes(colours);
  for (Shape start(extents.size(), 0); auto& plane : planes) {
    plane.resize(element_count(extents));
    convert_on_host(part_of(image.pixels, {start, extents}), View(plane.data(), extents));
    ++start[axis];
  }
  const auto is_grey = [&](std::int64_t count) {
    return std::count(planes.begin(), planes.begin() + count, planes.front()) == count;
  };
  const bool ends_flat = std::ranges::count(planes.back(), planes.back().front()) == element_count(extents);
  if (image.header.alpha != Alpha::none && !ends_flat)
    reject("the kernel has transparency; expected an opaque picture, or a volume saved as .npy");
  if (image.header.alpha != Alpha::none || (colours == 4 && ends_flat && is_grey(3))) --colours;
  return is_grey(colours) ? 1 : colours;
}

/// Of `axes`, those that are left if the first of length 1 go until there are `rank`; or else all.
std::vector<int> without_spare_axes(std::vector<int> axes, const Shape& shape, std::size_t rank) {
  const auto is_single = [&](int axis) { return shape[axis] == 1; };
  const std::int64_t spare = std::ssize(axes) - std::max<std::int64_t>(static_cast<std::int64_t>(rank), 1);
  if (std::ranges::count_if(axes, is_single) < spare) return axes;
  for (std::int64_t gone = 0; gone < spare; ++gone) axes.erase(std::ranges::find_if(axes, is_single));
  return axes;
}

/// As float64 or complex128, with only `axes` and in their order. Of the others it takes the first index.
Array taps_along(const ConstView& taps, const std::vector<int>& axes) {
  Shape shape;
  Strides strides;
  for (const int axis : axes) {
    shape.push_back(taps.shape()[axis]);
    strides.push_back(taps.strides()[axis]);
  }
  Array result(is_complex(taps.type()) ? ElementType::complex128 : ElementType::float64, shape);
  convert_on_host(ConstView(taps.address(), taps.type(), shape, strides), result);
  const std::size_t parts = result.size() * size_of(result.type()) / sizeof(double);
  for (const double tap : std::span(reinterpret_cast<const double*>(result.data()), parts)) {
    if (!std::isfinite(tap)) reject("the kernel holds {}; expected finite numbers", tap);
  }
  return result;
}

Kernel kernel_of(const Image& image, std::size_t rank) {
  const ImageHeader& header = image.header;
  if (image.pixels.size() == 0) reject("the kernel is empty");
  Shape shape = header.shape;
  if (const std::size_t axis = header.axes.find('S'); axis != std::string::npos)
    shape[axis] = count_colours(image, axis);
  const ConstView taps = part_of(image.pixels, {Shape(shape.size(), 0), shape});
  const std::vector<int> all_spatial = header.spatial_axes();
  const std::vector<int> spatial = without_spare_axes(all_spatial, shape, rank);
  std::vector<int> axes;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (std::ranges::count(all_spatial, axis) == 0 && shape[axis] > 1) axes.push_back(axis);
  }
  if (axes.empty() && spatial.empty()) return {taps_along(ConstView(taps.address(), taps.type(), {1}), {0})};
  const std::size_t own = axes.empty() ? spatial.size() : std::min(rank, spatial.size());
  const auto filtered = spatial.end() - static_cast<std::ptrdiff_t>(own);
  axes.insert(axes.end(), spatial.begin(), filtered);
  std::ranges::sort(axes);
  std::string letters;
  for (const int axis : axes) letters += header.axis_name(axis);
  axes.insert(axes.end(), filtered, spatial.end());
  return {taps_along(taps, axes), letters};
}

Kernel kernel_of(const Array& table, std::size_t rank) {
  return kernel_of(Image{{table.shape()}, table}, rank);
}

bool is_typed_table(const std::string& argument) {
  std::error_code ignored;
  return !std::filesystem::exists(argument, ignored) && argument.find('[') != std::string::npos &&
         !std::isalpha(static_cast<unsigned char>(argument.back()));
}

}  // namespace

bool is_image_file(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  const std::optional<Format> named = format_of_name(path);
  return (named && named != Format::raw) || naming(path, [&] { return format_of_contents(path); });
}

Array read_integer_table(const std::string& argument) {
  if (is_typed_table(argument))
    return naming(excerpt(argument), [&] { return parse_integer_table(argument); });
  return naming(argument, [&] {
    return parse_integer_table(read_table_text(argument, "an operand is a file, or a table in brackets"));
  });
}

Kernel read_kernel(const std::string& argument, std::size_t rank) {
  if (is_image_file(argument)) {
    const Image image = read_image(argument);
    return naming(argument, [&] { return kernel_of(image, rank); });
  }
  if (is_typed_table(argument))
    return naming(excerpt(argument), [&] { return kernel_of(parse_table(argument), rank); });
  return naming(argument, [&] {
    const char* const expectation = "a kernel is a file, gaussian:S, disk:R, box:N, or a table in brackets";
    return kernel_of(parse_table(read_table_text(argument, expectation)), rank);
  });
}

}  // namespace faltung::io
