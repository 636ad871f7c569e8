#pragma once

#include "io/image_file.hpp"
#include "io/medical/grid.hpp"

namespace faltung::cli {

/// Floating-point values this close to a whole number are labels, as they are to the library.
inline constexpr double label_rounding = 0.001;

/// What a file's header says about the label volume in it.
struct LabelLayout {
  std::string file;
  io::Grid grid;
  Shape layers;  ///< The extents over 1 that are neither space nor colour, such as time.

  /// The layers and then the spatial axes, slowest first.
  [[nodiscard]] Shape shape() const;
};

struct LabelVolume {
  Array memory;
  ConstView voxels;  ///< The layers, and then always three spatial axes.
};

class LabelFile {
 public:
  LabelFile(const std::filesystem::path& path, std::size_t image);

  [[nodiscard]] const LabelLayout& layout() const { return layout_; }

  /// The most memory that reading and scoring it takes, roughly.
  [[nodiscard]] double working_bytes() const;

  /// Labels that are stored as floats or scaled come as integers. Fractions need a threshold.
  [[nodiscard]] LabelVolume read(bool has_threshold);

 private:
  io::ImageReader reader_;
  LabelLayout layout_;
  std::vector<int> layer_axes_;
};

}  // namespace faltung::cli
