#pragma once

#include "compare/extents.hpp"
#include "compare/layers.hpp"
#include "io/image_file.hpp"
#include "io/medical/slicer_segments.hpp"

namespace faltung::cli {

/// Floating-point values this close to a whole number are labels, as they are to the library.
inline constexpr double label_rounding = 0.001;

/// What a file's header says about the label volume in it.
struct LabelLayout {
  std::string file;
  io::Grid grid;
  /// The extents of the batch, of the channels, and those over 1 that are neither space nor colour.
  Shape layers;

  /// The layers and then the spatial axes, slowest first.
  [[nodiscard]] Shape shape() const;
};

struct LabelVolume {
  Array memory;
  ConstView voxels;  ///< The layers, and then always three spatial axes.
};

class LabelFile {
 public:
  LabelFile(const std::filesystem::path& path, std::size_t image, const AxisChoice& choice);

  [[nodiscard]] const LabelLayout& layout() const { return layout_; }

  [[nodiscard]] bool is_segmentation() const { return is_segmentation_; }
  [[nodiscard]] bool is_empty_segmentation() const { return io::is_empty_segmentation(header_); }
  /// Refuses a file that is not 3D Slicer's.
  [[nodiscard]] std::vector<io::Segment> segments() const;

  /// Refuses layers that the user has not named.
  void require_known_axes() const;
  /// Whether it has more than three axes, and nothing says which are space.
  [[nodiscard]] bool may_hide_channels() const { return reader_.header().spatial_axes().size() > 3; }

  /// Surrounds the voxels with background.
  void widen(const WiderGrid& wider);

  /// The most memory that reading and scoring it takes, roughly.
  [[nodiscard]] double working_bytes() const;

  /// Labels that are stored as floats or scaled come as integers. Fractions are refused if there is a
  /// `missing_threshold`, the option that would cut them.
  [[nodiscard]] LabelVolume read(std::string_view missing_threshold);

 private:
  [[nodiscard]] LabelVolume placed(const LabelVolume& stored) const;

  io::ImageReader reader_;
  io::ImageHeader header_;  ///< With a letter for each axis.
  LabelLayout layout_;
  io::Grid stored_grid_;
  std::array<std::int64_t, 3> start_{};  ///< Of the stored grid within that of the layout.
  std::vector<int> layer_axes_;
  std::size_t chosen_axes_ = 0;  ///< The first of the layers.
  bool is_segmentation_ = false;
};

}  // namespace faltung::cli
