#pragma once

#include "io/png/source.hpp"

namespace faltung::io::png {

/// What a viewer shows of each frame in turn. It holds one picture, or two.
class Canvas {
 public:
  /// `source` must outlive this.
  Canvas(const Source& source, Samples samples);

  /// Rows x columns x channels, valid until the next call. An earlier frame starts the animation anew.
  [[nodiscard]] const Array& show(std::size_t frame);

 private:
  void draw(const Frame& frame);
  void dispose(const Frame& frame);
  void blend(const Array& top, const View& below) const;

  const Source& source_;
  Samples samples_;
  std::string opacities_;  ///< Of a palette's first entries.
  std::size_t next_ = 0;
  std::optional<Array> picture_;
  std::optional<Array> covered_;
};

}  // namespace faltung::io::png
