#include "compare/label_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "core/layout.hpp"
#include "core/slabs.hpp"
#include "io/naming.hpp"
#include "memory/host_copy.hpp"

namespace faltung::cli {
namespace {

constexpr std::int64_t slab_elements = 1 << 16;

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

Survey survey(const Array& values, double tolerance, std::string_view missing_threshold) {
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
        if (!found.is_whole && !missing_threshold.empty()) {
          reject("holds {:.7g} at {}, which is no label; for probabilities give {}", value,
                 position_of(index, values.shape()), missing_threshold);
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
Array rounded(const Array& values, double step, std::string_view missing_threshold) {
  const Survey found =
      survey(values, std::min(label_rounding + step / 2, 0.5 - label_rounding), missing_threshold);
  if (!found.is_whole || (missing_threshold.empty() && step == 0)) return values;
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

LabelFile::LabelFile(const std::filesystem::path& path, std::size_t image, const AxisChoice& choice)
    : reader_(path, {}, io::Palette::indices) {
  reader_.select(image);
  layer_axes_ = io::naming(path.string(), [&] { return chosen_axes(reader_.header(), choice); });
  chosen_axes_ = layer_axes_.size();
  header_ = with_named_axes(reader_.header(), layer_axes_);
  is_segmentation_ = io::is_segmentation(header_);
  // A stage's position is no place in a patient, and tools that write masks seldom pass it on.
  for (io::AxisScale& scale : header_.scales) scale.start.reset();
  if (is_complex(header_.type))
    reject("{}: is {}; labels must be real", path.string(), name_of(header_.type));
  stored_grid_ = io::grid_of(header_);
  for (int axis = 0; axis < std::ssize(header_.shape); ++axis) {
    if (header_.shape[axis] != 1 && header_.axes[axis] != 'S' && std::ranges::count(layer_axes_, axis) == 0 &&
        std::ranges::count(stored_grid_.image_axes, axis) == 0)
      layer_axes_.push_back(axis);
  }
  layout_ = {path.string(), stored_grid_, {}};
  for (const int axis : layer_axes_) layout_.layers.push_back(header_.shape[axis]);
}

std::vector<io::Segment> LabelFile::segments() const {
  return io::naming(layout_.file, [&] {
    if (!is_segmentation_) reject("names no segments, as a 3D Slicer file does; give --pair-by value");
    if (layout_.layers.size() > 1 || element_count(header_.shape) == 0)
      reject("is {}, but a segmentation has voxels in space and in layers alone", to_string(header_.shape));
    return io::segments_of(header_, element_count(layout_.layers));
  });
}

void LabelFile::require_known_axes() const {
  if (layer_axes_.size() == chosen_axes_) return;
  if (is_segmentation_) {
    reject(
        "{}: has segments in {} layers, which only their names tell apart; pair it by name with another 3D "
        "Slicer file, or export a label map",
        layout_.file, layout_.layers.back());
  }
  reject(
      "{}: is {}, which is more than one volume; give --channel-axis A if axis A has a channel for each "
      "label, or "
      "--batch-axes N if the first N axes count cases",
      layout_.file, to_string(header_.shape));
}

void LabelFile::widen(const WiderGrid& wider) {
  layout_.grid = wider.grid;
  start_ = wider.start;
}

double LabelFile::working_bytes() const {
  double voxels = 1;
  for (const std::int64_t extent : layout_.shape()) voxels *= static_cast<double>(extent);
  const double stored = static_cast<double>(element_count(header_.shape));
  // Segments are painted onto a volume of their own.
  return std::max(voxels, stored) *
         static_cast<double>(3 * size_of(header_.type) + (is_segmentation_ ? 2 : 0));
}

LabelVolume LabelFile::read(std::string_view missing_threshold) {
  Array values = io::naming(layout_.file, [&] { return Array(header_.type, header_.shape); });
  reader_.read(Shape(values.rank(), 0), values);
  io::naming(layout_.file, [&] {
    if (values.size() == 0) return;
    if (const std::size_t colour = header_.axes.find('S'); colour != std::string::npos)
      require_grey(values, colour);
    if (is_real_float(header_.type)) values = rounded(values, header_.value_step, missing_threshold);
  });

  Shape shape = layout_.layers;
  Strides strides(layer_axes_.size());
  std::ranges::transform(layer_axes_, strides.begin(), [&](int axis) { return values.strides()[axis]; });
  for (std::size_t axis = 3; axis-- > 0;) {
    shape.push_back(stored_grid_.extents.at(axis));
    strides.push_back(axis < stored_grid_.rank() ? values.strides()[stored_grid_.image_axes[axis]] : 0);
  }
  LabelVolume stored{values, {values.address(), values.type(), shape, strides}};
  if (layout_.grid.extents == stored_grid_.extents) return stored;
  return io::naming(layout_.file, [&] { return placed(stored); });
}

LabelVolume LabelFile::placed(const LabelVolume& stored) const {
  Shape shape = layout_.layers;
  shape.insert(shape.end(), layout_.grid.extents.rbegin(), layout_.grid.extents.rend());
  Shape start(layout_.layers.size(), 0);
  start.insert(start.end(), start_.rbegin(), start_.rend());
  const Array wider(stored.voxels.type(), shape);
  if (wider.size() > 0) std::memset(wider.data(), 0, wider.size() * size_of(wider.type()));
  if (!is_empty_segmentation())
    convert_on_host(stored.voxels, part_of(wider, {start, stored.voxels.shape()}));
  return {wider, wider};
}

}  // namespace faltung::cli
