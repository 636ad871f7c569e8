#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "faltung/kernels.hpp"
#include "io/image_header.hpp"

namespace faltung::io {

/// Whether the argument starts with the name of a built-in. A file of the same name comes first.
[[nodiscard]] bool is_built_in(const std::string& argument);

/// A kernel such as "gaussian:1.5", "box:1,3,3" or "disk:2mm".
class BuiltIn {
 public:
  /// Refuses what could serve no image.
  explicit BuiltIn(std::string_view text);

  struct Fitted {
    kernels::Kernel kernel;
    std::vector<double> pixels;  ///< The width along each axis.
    std::string description;
  };

  /// For filtering these axes of the image, which count from 0.
  [[nodiscard]] Fitted fitted_to(const ImageHeader& image, const std::vector<int>& axes) const;

 private:
  struct Width {
    double size;
    std::string unit;  ///< Empty for pixels.
  };

  [[nodiscard]] kernels::Kernel make(const std::vector<double>& sizes,
                                     const std::vector<double>& steps) const;

  std::string name_;
  std::vector<Width> widths_;
};

}  // namespace faltung::io
