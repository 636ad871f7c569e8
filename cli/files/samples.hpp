#pragma once

#include <mutex>
#include <optional>

#include "core/slabs.hpp"
#include "io/image_file.hpp"

namespace faltung::cli {

/// The axis whose last sample is alpha, if there is one.
[[nodiscard]] std::optional<std::size_t> alpha_axis(const io::ImageHeader& image);

/// What of `box` is alpha, counted from the box's start.
[[nodiscard]] std::optional<Box> alpha_within(const io::ImageHeader& image, const Box& box);

/// Reads the selected image up to its first sample that is NaN or the no-data value.
[[nodiscard]] bool has_gaps(io::ImageReader& reader);

/// For an operation in which every sample counts. An image without a no-data value is not read.
void refuse_gaps(io::ImageReader& reader);

void refuse_unfilterable(const io::ImageReader& reader);

/// A reader's selected image as a filter sees it, with NaN in its gaps. Several threads may read.
class Samples {
 public:
  /// `nodata` marks gaps as well as the file's own value does.
  Samples(io::ImageReader& reader, std::optional<double> nodata);

  /// Its `nodata` is the number that marked the gaps, which an integer result may use again.
  [[nodiscard]] const io::ImageHeader& header() const { return header_; }

  void read(const Shape& start, const View& destination);

  /// Reads all of it once, and serves later calls from memory.
  const Array& hold();

 private:
  void read_marked(const Box& box, const View& destination);

  io::ImageReader& reader_;
  io::ImageHeader header_;
  std::vector<double> marks_;
  std::optional<Array> held_;
  std::mutex turn_;
};

}  // namespace faltung::cli
