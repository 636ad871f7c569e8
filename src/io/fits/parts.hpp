#pragma once

/// Decides what becomes of each HDU of the input when results take the place of some of its images.

#include "io/fits/file.hpp"
#include "io/image_file.hpp"

namespace faltung::io::fits {

/// One HDU of the output.
struct Part {
  enum class Kind {
    copy,       ///< Its data is the input's, and so is its header unless there are `cards`.
    result,     ///< The caller writes its pixels.
    companion,  ///< Such as a result's errors or flags, whose pixels follow the result to its new grid.
  };

  Kind kind = Kind::copy;
  std::size_t hdu = 0;
  Cards cards = {};
  ImageHeader image = {};  ///< Unless it is a copy.
};

/// Refuses if something would become false that can neither be corrected nor spared.
[[nodiscard]] std::vector<Part> parts_of(const std::shared_ptr<const File>& source, const Contents& contents);

/// A whole file.
[[nodiscard]] Part lone_part(const ImageHeader& image);

}  // namespace faltung::io::fits
