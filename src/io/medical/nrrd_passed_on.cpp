/// A NRRD result starts from the input's own header, so it keeps its space, its units and its other fields.

#include <fmt/format.h>

#include "io/medical/changes.hpp"
#include "io/medical/nrrd_description.hpp"
#include "io/text.hpp"

namespace faltung::io::nrrd {
namespace {

/// Makes `axis` that of `size` samples from `offset` on.
void move_axis(Header& header, Axis& axis, std::int64_t size, std::int64_t offset) {
  if (size == axis.size && offset == 0) return;
  const double step = axis.step();
  axis.min += step * static_cast<double>(offset);
  axis.max += step * static_cast<double>(offset + size - axis.size);
  if (!axis.direction.empty() && offset != 0) {
    header.space_origin.resize(header.space_dimension);
    for (std::size_t part = 0; part < header.space_dimension; ++part)
      header.space_origin[part] += axis.direction[part] * static_cast<double>(offset);
  }
  // Most other kinds imply a size.
  if (size != axis.size && !axis.kind.empty() && !is_among(axis.kind, "domain space time vector ??? none"))
    axis.kind = "list";
  axis.size = size;
}

/// 3D Slicer lists one or two indices for each of x, y and z.
std::string with_indices_permuted(const std::string& line, const std::array<std::size_t, 3>& places) {
  const std::size_t value = line.find(":=") + 2;
  const std::vector<std::string_view> words = words_of(std::string_view(line).substr(value));
  if (words.size() != 3 && words.size() != 6) return line;
  std::vector<std::string_view> permuted;
  for (const std::size_t place : places) {
    for (std::size_t end = 0; end < words.size() / 3; ++end)
      permuted.push_back(words[place * (words.size() / 3) + end]);
  }
  return fmt::format("{}{}", line.substr(0, value), fmt::join(permuted, " "));
}

/// Its sequences have keys such as "axis 0 index values", which count from the fastest axis.
std::string with_axis_renumbered(const std::string& line, const std::vector<int>& order) {
  const std::size_t last = order.size() - 1;
  for (std::size_t axis = 0; axis < order.size(); ++axis) {
    const std::string former = fmt::format("axis {} ", last - order[axis]);
    if (line.starts_with(former)) return fmt::format("axis {} {}", last - axis, line.substr(former.size()));
  }
  return line;
}

void update_pairs(std::vector<std::string>& pairs, const ImageHeader& image, const Grid& grid) {
  const Changes& changes = image.changes;
  const bool mixes_volumes = std::ranges::any_of(
      changes.filtered, [&](int axis) { return std::ranges::count(grid.image_axes, axis) == 0; });
  std::erase_if(pairs, [&](const std::string& line) {
    if (is_stale_copy(line, changes)) return true;
    if (line.starts_with("Segment")) return !keeps_meaning(changes);
    return mixes_volumes &&
           (line.starts_with("DWMRI_") || line == "modality:=DWMRI" || line.starts_with("axis "));
  });
  if (!is_transposed(changes)) return;
  for (std::string& line : pairs) {
    const std::string_view key = std::string_view(line).substr(0, line.find(":="));
    const bool has_indices =
        key.starts_with("Segment") && (key.ends_with("_Extent") || key.ends_with("ExtentOffset"));
    line = has_indices ? with_indices_permuted(line, former_places(image, grid))
                       : with_axis_renumbered(line, changes.order);
  }
}

}  // namespace

Header passed_on(Header input, const ImageHeader& image, const Grid& grid) {
  Header header = std::move(input);
  const std::vector<Axis> former(header.axes.rbegin(), header.axes.rend());
  for (int axis = 0; axis < std::ssize(former); ++axis) {
    Axis& now = header.axes[former.size() - 1 - axis];
    now = former[former_axis(image.changes, axis)];
    move_axis(header, now, image.shape[axis], image.offset_along(axis));
    if (is_filtered(image.changes, axis)) now.thickness = NAN;
    // ITK takes an axis of no kind for spatial.
    if (now.kind.empty()) now.kind = image.axes[axis] == 'C' ? "list" : "domain";
  }
  if (image.changes.values) header.ranges.clear();
  update_pairs(header.pairs, image, grid);
  return header;
}

}  // namespace faltung::io::nrrd
