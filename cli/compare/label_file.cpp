#include "compare/label_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "convert/host_copy.hpp"
#include "core/layout.hpp"
#include "core/slabs.hpp"
#include "io/naming.hpp"

namespace faltung::cli {
namespace {

constexpr std::int64_t slab_elements = 1 << 16;

/// Arrays saved from a network have a batch or a channel of length 1 around their three axes.
io::ImageHeader with_named_axes(io::ImageHeader header) {
  if (header.axes.empty()) header.axes.assign(header.shape.size(), 'Q');
  if (header.is_vector) std::ranges::replace(header.axes, 'S', 'C');
  for (std::vector<int> spatial = header.spatial_axes(); spatial.size() > 3;
       spatial = header.spatial_axes()) {
    const bool drops_last = header.shape[spatial.front()] != 1 && header.shape[spatial.back()] == 1;
    header.axes[drops_last ? spatial.back() : spatial.front()] = 'C';
  }
  return header;
}

std::string position_of(std::int64_t index, Shape shape) {
  for (std::size_t axis = shape.size(); axis-- > 0;) index /= std::exchange(shape[axis], index % shape[axis]);
  return fmt::format("({})", fmt::join(shape, ", "));
}

/// A grey picture may be saved in colour, with an alpha channel that says nothing.
void require_grey(const Array& pixels, std::size_t axis) {
  const std::int64_t channels = pixels.shape()[axis];
  const std::int64_t size = size_of(pixels.type());
  const std::int64_t run = pixels.strides()[axis];
  const bool has_alpha = channels == 2 || channels == 4;
  const std::byte* const bytes = pixels.data();
  for (std::int64_t byte = 0; byte < pixels.size() * size; ++byte) {
    const std::int64_t channel = byte / run % channels;
    const std::int64_t model =
        has_alpha && channel == channels - 1 ? channel * run + byte % size : byte - channel * run;
    if (bytes[byte] != bytes[model])
      reject("has colour or transparency at {}; save labels as grey values or with a palette",
             position_of(byte / size, pixels.shape()));
  }
}

struct Survey {
  double least = 0;
  double greatest = 0;
  bool is_whole = true;
};

Survey survey(const Array& values, double tolerance, bool has_threshold) {
  Survey found;
  std::vector<double> slab(slab_elements);
  std::int64_t index = 0;
  double previous = 0;
  for (const Box& box : slabs(values.shape(), slab_elements)) {
    convert_on_host(part_of(values, box), View(slab.data(), box.shape));
    for (const double value : std::span(slab).first(element_count(box.shape))) {
      if (std::isnan(value))
        reject("holds NaN at {}; replace it with a number, such as 0", position_of(index, values.shape()));
      if (found.is_whole && value != std::exchange(previous, value)) {
        const double whole = std::rint(value);
        found = {std::min(found.least, whole), std::max(found.greatest, whole),
                 std::abs(value - whole) <= tolerance && std::abs(whole) < 0x1p63};
        if (!found.is_whole && !has_threshold) {
          reject("holds {:.7g} at {}, which is no label; for probabilities give --threshold", value,
                 position_of(index, values.shape()));
        }
      }
      ++index;
    }
  }
  return found;
}

ElementType narrowest_type(const Survey& range) {
  if (range.least >= 0 && range.greatest < 0x1p8) return ElementType::uint8;
  if (range.least >= 0 && range.greatest < 0x1p16) return ElementType::uint16;
  return range.least >= -0x1p31 && range.greatest < 0x1p31 ? ElementType::int32 : ElementType::int64;
}

/// `step` lies between the values that the file can hold, if it stores scaled integers.
Array rounded(const Array& values, double step, bool has_threshold) {
  const Survey found =
      survey(values, std::min(label_rounding + step / 2, 0.5 - label_rounding), has_threshold);
  if (!found.is_whole || (has_threshold && step == 0)) return values;
  Array labels(narrowest_type(found), values.shape());
  convert_on_host(values, labels);
  return labels;
}

}  // namespace

Shape LabelLayout::shape() const {
  Shape shape = layers;
  shape.insert(shape.end(), grid.extents.rend() - std::ssize(grid.image_axes), grid.extents.rend());
  return shape;
}

LabelFile::LabelFile(const std::filesystem::path& path, std::size_t image)
    : reader_(path, {}, io::Palette::indices) {
  reader_.select(image);
  io::ImageHeader header = with_named_axes(reader_.header());
  // A stage's position is no place in a patient, and tools that write masks seldom pass it on.
  for (io::AxisScale& scale : header.scales) scale.start.reset();
  if (is_complex(header.type)) reject("{}: is {}; labels must be real", path.string(), name_of(header.type));
  layout_ = {path.string(), io::grid_of(header), {}};
  for (int axis = 0; axis < std::ssize(header.shape); ++axis) {
    if (header.shape[axis] == 1 || header.axes[axis] == 'S' ||
        std::ranges::count(layout_.grid.image_axes, axis) > 0)
      continue;
    layer_axes_.push_back(axis);
    layout_.layers.push_back(header.shape[axis]);
  }
}

double LabelFile::working_bytes() const {
  const io::ImageHeader& header = reader_.header();
  return static_cast<double>(element_count(header.shape)) * static_cast<double>(3 * size_of(header.type));
}

LabelVolume LabelFile::read(bool has_threshold) {
  const io::ImageHeader& header = reader_.header();
  Array values = io::naming(layout_.file, [&] { return Array(header.type, header.shape); });
  reader_.read(Shape(values.rank(), 0), values);
  io::naming(layout_.file, [&] {
    if (values.size() == 0) return;
    if (const std::size_t colour = header.axes.find('S'); colour != std::string::npos && !header.is_vector)
      require_grey(values, colour);
    if (is_real_float(header.type)) values = rounded(values, header.value_step, has_threshold);
  });

  const io::Grid& grid = layout_.grid;
  Shape shape = layout_.layers;
  Strides strides(layer_axes_.size());
  std::ranges::transform(layer_axes_, strides.begin(), [&](int axis) { return values.strides()[axis]; });
  for (std::size_t axis = 3; axis-- > 0;) {
    shape.push_back(grid.extents.at(axis));
    strides.push_back(axis < grid.rank() ? values.strides()[grid.image_axes[axis]] : 0);
  }
  return {values, {values.address(), values.type(), shape, strides}};
}

}  // namespace faltung::cli
