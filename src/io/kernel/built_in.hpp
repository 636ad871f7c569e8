#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "faltung/kernels.hpp"
#include "io/image_header.hpp"
#include "io/kernel/optics.hpp"

namespace faltung::io {

/// Whether the argument starts with the name of a built-in. A file of the same name comes first.
[[nodiscard]] bool is_built_in(const std::string& argument);

/// A kernel such as "gaussian:1.5", "box:1,3,3", "disk:2mm" or
/// "widefield:na=1.4,wavelength=520nm,index=1.515".
class BuiltIn {
 public:
  /// Refuses what could serve no image.
  explicit BuiltIn(std::string_view text);

  struct Fitted {
    kernels::Kernel kernel;
    std::vector<double> pixels;  ///< Along each axis, the width or whatever else follows the pixel size.
    std::string description;
  };

  /// More than 1 if each channel has a wavelength of its own.
  [[nodiscard]] std::size_t channel_count() const { return optics_ ? optics_->wavelength_count() : 1; }

  /// For filtering these axes of the image, which count from 0. If the channels differ, one must be named.
  [[nodiscard]] Fitted fitted_to(const ImageHeader& image, const std::vector<int>& axes,
                                 std::optional<std::size_t> channel = {}) const;

 private:
  struct Width {
    double size;
    std::string unit;  ///< Empty for pixels.
  };

  [[nodiscard]] kernels::Kernel make(const std::vector<double>& sizes,
                                     const std::vector<double>& steps) const;

  std::string name_;
  std::vector<Width> widths_;
  std::optional<Optics> optics_;
};

}  // namespace faltung::io
