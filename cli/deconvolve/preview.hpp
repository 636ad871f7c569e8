#pragma once

#include <filesystem>
#include <vector>

#include "deconvolve/projections.hpp"
#include "faltung/deconvolve.hpp"

namespace faltung::cli {

/// A picture of one image before and after, with the curve that decided when to stop.
struct Preview {
  Preview(const io::ImageHeader& image, const std::vector<int>& axes)
      : header(image), before(image, axes), after(image, axes) {}

  void save(const std::filesystem::path& file) const;

  io::ImageHeader header;
  Projections before;
  Projections after;
  std::vector<DeconvolutionReport> reports;
};

}  // namespace faltung::cli
