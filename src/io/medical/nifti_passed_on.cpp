/// A NIfTI result starts from the input's own header, so a copy keeps every field as it was.

#include "io/medical/changes.hpp"
#include "io/medical/nifti_description.hpp"
#include "io/medical/nifti_forms.hpp"

namespace faltung::io::nifti {
namespace {

using Places = std::array<std::size_t, 3>;

constexpr int last_statistic_intent = 24;
constexpr int label_intent = 1002;
constexpr int name_intent = 1003;
constexpr int first_layout_intent = 1004;  ///< From here on, intents say what lies along the later axes.

constexpr int afni_extension = 4;
constexpr int freesurfer_extension = 14;
constexpr int caret_extension = 30;
constexpr int cifti_extension = 32;
constexpr int spectroscopy_extension = 44;

template <class Item>
std::array<Item, 3> permuted(const std::array<Item, 3>& items, const Places& places) {
  return {items.at(places[0]), items.at(places[1]), items.at(places[2])};
}

/// Both forms follow the voxels, each in its own world.
void move_forms(Header& header, const ImageHeader& image, const Grid& grid) {
  const Places places = former_places(image, grid);
  Form sform = sform_of(header);
  sform.steps = permuted(sform.steps, places);
  const Triad directions = permuted(rotation_of(header), places);
  const std::array steps = permuted<double>({header.pixdim[1], header.pixdim[2], header.pixdim[3]}, places);
  std::ranges::copy(steps, &header.pixdim[1]);
  if (!std::ranges::is_sorted(places)) set_rotation(header, directions);
  for (std::size_t axis = 0; axis < grid.rank(); ++axis) {
    const auto offset = static_cast<double>(image.offset_along(grid.image_axes[axis]));
    if (offset == 0) continue;
    sform.origin = moved(sform.origin, sform.steps.at(axis), offset);
    header.qoffset = moved(header.qoffset, directions.at(axis), std::abs(steps.at(axis)) * offset);
  }
  set_sform(header, sform);
}

/// `dim_info` has two bits each for the axes of frequency, phase and slices, counted from 1.
void move_acquisition(Header& header, const ImageHeader& image, const Grid& grid) {
  const Places places = former_places(image, grid);
  int info = 0;
  for (const int shift : {0, 2, 4}) {
    const std::size_t former = static_cast<unsigned>(header.dim_info) >> shift & 3;
    if (former > 0)
      info |= static_cast<int>(std::ranges::find(places, former - 1) - places.begin() + 1) << shift;
  }
  header.dim_info = info;
  const std::size_t slices = info == info % 16 ? 2 : (info >> 4) - 1;
  if (slices < grid.rank() && is_filtered(image.changes, grid.image_axes[slices]))
    header.slice_code = header.slice_start = header.slice_end = header.slice_duration = 0;
}

bool keeps_later_axes(const ImageHeader& image, const Grid& grid) {
  for (int axis = 0; axis < std::ssize(image.shape); ++axis) {
    if (std::ranges::count(grid.image_axes, axis) == 0 && former_axis(image.changes, axis) != axis)
      return false;
  }
  return true;
}

void move_time(Header& header, const ImageHeader& image) {
  const std::size_t time = image.axes.find('T');
  if (time != std::string::npos && image.offset_along(time) != 0)
    header.toffset += header.pixdim[4] * static_cast<double>(image.offset_along(time));
}

void replace_later_axes(Header& header, const Header& fresh) {
  std::copy(fresh.pixdim.begin() + 4, fresh.pixdim.end(), header.pixdim.begin() + 4);
  header.xyzt_units =
      (static_cast<int>(header.xyzt_units) & space_units) | (static_cast<int>(fresh.xyzt_units) & time_units);
  header.toffset = fresh.toffset;
  header.slice_duration = 0;
}

void drop_intent(Header& header) {
  header.intent_code = 0;
  header.intent_p = {};
  header.intent_name.clear();
}

bool is_false(const Extension& extension, const Changes& changes, bool keeps_shape) {
  const bool keeps_axes = keeps_shape && !is_transposed(changes);
  const int code = extension.code;
  // These repeat the geometry and the range of the values.
  if (code == afni_extension || code == freesurfer_extension) return changes.values || !keeps_axes;
  if (code == cifti_extension || code == spectroscopy_extension) return !keeps_axes;
  const bool names_labels =
      code == caret_extension || extension.data.find("<CaretExtension") != std::string::npos;
  return names_labels && !keeps_meaning(changes);
}

}  // namespace

Header passed_on(Header input, const Header& fresh, const ImageHeader& image, const Grid& grid) {
  Header header = std::move(input);
  const Changes& changes = image.changes;
  const auto used = static_cast<std::ptrdiff_t>(fresh.dim[0]) + 1;
  const bool keeps_shape = std::equal(fresh.dim.begin(), fresh.dim.begin() + used, header.dim.begin());
  header.dim = fresh.dim;
  header.datatype = fresh.datatype;
  header.bitpix = fresh.bitpix;
  header.scl_slope = fresh.scl_slope;
  header.scl_inter = fresh.scl_inter;
  move_forms(header, image, grid);
  move_acquisition(header, image, grid);
  const bool keeps_later = keeps_later_axes(image, grid);
  keeps_later ? move_time(header, image) : replace_later_axes(header, fresh);

  const double intent = header.intent_code;
  const bool is_of_values =
      (intent > 0 && intent <= last_statistic_intent) || intent == label_intent || intent == name_intent;
  if ((is_of_values && !keeps_meaning(changes)) || (intent >= first_layout_intent && !keeps_later))
    drop_intent(header);
  if (changes.values) header.cal_min = header.cal_max = 0;
  std::erase_if(header.extensions,
                [&](const Extension& extension) { return is_false(extension, changes, keeps_shape); });
  return header;
}

}  // namespace faltung::io::nifti
