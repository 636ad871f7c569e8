#pragma once

#include <optional>
#include <string>
#include <vector>

#include "files/kernel_file.hpp"
#include "io/kernel/built_in.hpp"

namespace faltung::cli {

/// A PSF as it was given, for one image. The library cleans, centres and resamples it.
struct GivenPsf {
  Array taps;             ///< Float64. A stack broadcasts against the image's other axes.
  std::vector<int> axes;  ///< Those of the image that it spans, counted from 0.
  /// The voxel sizes along `axes`, in one unit. Both are empty if there is nothing to compare.
  std::vector<double> image_spacing = {};
  std::vector<double> psf_spacing = {};
  std::vector<std::string> notes = {};  ///< Sentences for --explain.
};

/// The PSF of a command: a file, a table, `widefield:...` or another built-in.
class PsfArgument {
 public:
  /// `spacing` is the text of --psf-spacing, or empty. Refuses what could serve no image.
  PsfArgument(std::string argument, const std::string& spacing);

  /// `axes` are those of --axes, if any. Several threads may call it at once.
  [[nodiscard]] GivenPsf fitted_to(const io::ImageHeader& image, const std::vector<int>& axes = {}) const;

 private:
  [[nodiscard]] io::Kernel kernel_of(std::size_t rank) const;
  [[nodiscard]] GivenPsf computed_for(const io::ImageHeader& image, std::vector<int> axes) const;
  [[nodiscard]] GivenPsf read_for(const io::ImageHeader& image, const std::vector<int>& axes) const;

  std::string argument_;
  std::vector<io::AxisScale> spacing_;
  std::optional<io::BuiltIn> built_in_;
  std::optional<KernelFile> file_;
};

}  // namespace faltung::cli
