#include "faltung/grids.h"

#include <algorithm>

#include "c_api/arguments.hpp"
#include "faltung/grids.hpp"

using namespace faltung;
using namespace faltung::c_api;

namespace {

VoxelGrid to_grid(const faltung_voxel_grid& given, std::string_view role) {
  require_list(given.shape, given.rank, fmt::format("the shape of the {}'s grid", role), 3);
  VoxelGrid grid{.shape = {given.shape, given.shape + given.rank}};
  if (given.spacing != nullptr) grid.spacing.assign(given.spacing, given.spacing + given.rank);
  for (std::int64_t axis = 0; axis < given.rank && given.directions != nullptr; ++axis)
    std::copy_n(given.directions + 3 * axis, 3, grid.directions.emplace_back().begin());
  if (given.origin != nullptr) std::copy_n(given.origin, 3, grid.origin.begin());
  if (given.name != nullptr) grid.name = given.name;
  return grid;
}

/// The C struct with the lists that it points to.
class OwnedAlignment : public faltung_grid_alignment {
 public:
  explicit OwnedAlignment(GridAlignment found)
      : faltung_grid_alignment{},
        original_(std::move(found)),
        flips_(original_.is_flipped.begin(), original_.is_flipped.end()) {
    axes = original_.axes.data();
    is_flipped = flips_.data();
    spacing = original_.spacing.empty() ? nullptr : original_.spacing.data();
    axes_count = static_cast<int>(original_.axes.size());
    spacing_count = static_cast<int>(original_.spacing.size());
    prediction_rank = original_.prediction_rank;
    is_by_position = original_.is_by_position ? 1 : 0;
  }

  [[nodiscard]] const GridAlignment& original() const { return original_; }

 private:
  GridAlignment original_;
  std::vector<int> flips_;
};

}  // namespace

faltung_status faltung_align_grids(faltung_voxel_grid prediction, faltung_voxel_grid reference,
                                   const faltung_align_options* options, faltung_grid_alignment** alignment) {
  return store(alignment, "alignment", [&] {
    const faltung_align_options given = read_options(options);
    return new OwnedAlignment(align_grids(to_grid(prediction, "prediction"), to_grid(reference, "reference"),
                                          {given.ignore_geometry != 0, given.distances != 0}));
  });
}

void faltung_grid_alignment_destroy(faltung_grid_alignment* alignment) {
  delete static_cast<OwnedAlignment*>(alignment);
}

faltung_status faltung_reoriented(faltung_view prediction, const faltung_grid_alignment* alignment,
                                  int64_t* shape, int64_t* strides, faltung_view* result) {
  return store(result, "result", [&] {
    const auto* const owned = static_cast<const OwnedAlignment*>(non_null(alignment, "alignment"));
    const ConstView view = reoriented(to_view(prediction, "prediction"), owned->original());
    std::ranges::copy(view.shape(), non_null(shape, "shape"));
    std::ranges::copy(view.strides(), non_null(strides, "strides"));
    prediction.offset = view.address().offset;
    prediction.shape = shape;
    prediction.strides = strides;
    prediction.rank = std::ssize(view.shape());
    return prediction;
  });
}
