#include "io/kernel/kernel.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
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

/// Drawing programs save grey pictures in colour. Alpha, after one colour or three, must be the same
/// throughout.
Array grey_of(const Array& taps, std::size_t colour_axis) {
  Shape extents = taps.shape();
  const std::int64_t samples = std::exchange(extents[colour_axis], 1);
  const auto plane = [&](std::int64_t sample) {
    Shape start(taps.rank(), 0);
    start[colour_axis] = sample;
    std::vector<double> values(element_count(extents));
    convert_on_host(box_of<View>(taps, start, extents), View(values.data(), extents));
    return values;
  };
  const std::vector<double> grey = plane(0);
  for (std::int64_t sample = 1; sample < samples; ++sample) {
    const std::vector<double> values = plane(sample);
    const bool is_alpha = sample == samples - 1 && (samples == 2 || samples == 4);
    if (is_alpha ? std::ranges::count(values, values.front()) != std::ssize(values) : values != grey) {
      reject("the kernel has colour or transparency; expected a grey image, or a volume saved as .npy");
    }
  }
  extents.erase(extents.begin() + static_cast<std::ptrdiff_t>(colour_axis));
  Array result(ElementType::float64, extents);
  std::ranges::copy(grey, result.data<double>());
  return result;
}

Array taps_of(const Image& image) {
  const ImageHeader& header = image.header;
  if (image.pixels.size() == 0) reject("the kernel is empty");
  for (std::size_t axis = 0; axis < header.axes.size(); ++axis) {
    if ((header.axes[axis] == 'C' || header.axes[axis] == 'T') && header.shape[axis] > 1) {
      reject("the kernel has {} channels or time points; expected one, or a volume saved as .npy",
             header.shape[axis]);
    }
  }
  const std::size_t colour_axis = header.axes.find('S');
  return colour_axis == std::string::npos ? image.pixels : grey_of(image.pixels, colour_axis);
}

/// As float64 or complex128, without the first axes of length 1 that are too many.
Array fitted(const Array& taps, std::size_t rank) {
  Shape shape = taps.rank() == 0 ? Shape{1} : taps.shape();
  while (shape.size() > std::max<std::size_t>(rank, 1) && std::ranges::count(shape, 1) > 0) {
    shape.erase(std::ranges::find(shape, 1));
  }
  Array result(is_complex(taps.type()) ? ElementType::complex128 : ElementType::float64, shape);
  convert_on_host(ConstView(taps.data(), taps.type(), shape), result);
  const std::size_t parts = result.size() * size_of(result.type()) / sizeof(double);
  for (const double tap : std::span(reinterpret_cast<const double*>(result.data()), parts)) {
    if (!std::isfinite(tap)) reject("the kernel holds {}; expected finite numbers", tap);
  }
  return result;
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

bool is_built_in(const std::string& argument) {
  std::error_code ignored;
  return names_built_in(argument) && !std::filesystem::exists(argument, ignored);
}

Array read_integer_table(const std::string& argument) {
  if (is_typed_table(argument))
    return naming(excerpt(argument), [&] { return parse_integer_table(argument); });
  return naming(argument, [&] {
    return parse_integer_table(read_table_text(argument, "an operand is a file, or a table in brackets"));
  });
}

Array read_kernel(const std::string& argument, std::size_t rank) {
  if (is_image_file(argument)) {
    const Image image = read_image(argument);
    return naming(argument, [&] { return fitted(taps_of(image), rank); });
  }
  if (is_typed_table(argument))
    return naming(excerpt(argument), [&] { return fitted(parse_table(argument), rank); });
  return naming(argument, [&] {
    const std::optional<Array> built_in =
        is_built_in(argument) ? built_in_kernel(argument, rank) : std::nullopt;
    const char* const expectation = "a kernel is a file, gaussian:S, disk:R, box:N, or a table in brackets";
    return built_in ? *built_in : fitted(parse_table(read_table_text(argument, expectation)), rank);
  });
}

}  // namespace faltung::io
