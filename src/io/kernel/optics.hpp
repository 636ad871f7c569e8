#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "faltung/widefield.hpp"
#include "io/image_header.hpp"

namespace faltung::io {

/// What follows "widefield:", such as "na=1.4,wavelength=520nm,index=1.515". Lengths are kept in nanometres.
class Optics {
 public:
  /// Refuses what could serve no image.
  explicit Optics(std::string_view settings);

  [[nodiscard]] std::size_t wavelength_count() const { return wavelengths_.size(); }

  /// For these axes of the image. Every channel has the size that the longest wavelength needs.
  [[nodiscard]] kernels::WidefieldOptions options_for(const ImageHeader& image, const std::vector<int>& axes,
                                                      std::size_t channel) const;
  [[nodiscard]] std::string describe(const kernels::WidefieldOptions& options) const;

 private:
  [[nodiscard]] double step_along(const ImageHeader& image, const std::vector<int>& axes,
                                  std::size_t index) const;

  double na_ = 0;
  double index_ = 0;
  std::vector<double> wavelengths_;
  std::vector<double> spacing_;  ///< In place of the image's.
  std::vector<std::int64_t> size_;
};

}  // namespace faltung::io
