#pragma once

#include <optional>

#include "faltung/view.hpp"
#include "io/png/chunks.hpp"
#include "io/png/layout.hpp"

namespace faltung::io::png {

/// Writes the chunks of pictures that each fill the canvas. libspng filters and compresses each as a file of
/// its own, from which the pixel data is taken.
class FrameWriter {
 public:
  /// `file` must outlive this.
  FrameWriter(OutputFile& file, const Layout& layout) : file_(file), layout_(layout) {}

  /// `delay` is empty for a picture that is no part of an animation.
  void begin(std::string_view delay);

  /// The next samples in the order of rows, columns and channels.
  void write(const ConstView& samples);

 private:
  static int collect(spng_ctx* context, void* self, void* source, std::size_t bytes) noexcept;
  void encode_row(std::byte* samples);
  void pass_on_chunks();
  void put(std::string_view name, std::string_view data);

  OutputFile& file_;
  Layout layout_;
  std::int64_t pictures_ = 0;
  std::int64_t sequence_ = 0;
  std::optional<Context> context_;
  std::vector<std::byte> pending_;  ///< Samples that make no whole row yet.
  std::string encoded_;             ///< What libspng has written and the file has not got yet.
  std::size_t taken_ = 0;
};

}  // namespace faltung::io::png
