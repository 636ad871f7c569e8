#pragma once

/// The structure of a PNG file: its chunks, and the frames that they make up.

#include <optional>

#include "faltung/array.hpp"
#include "io/png/chunks.hpp"
#include "io/png/layout.hpp"

namespace faltung::io::png {

/// What becomes of a frame's rectangle once it has been shown.
enum class Disposal { none, background, previous };

/// A rectangle of the canvas. A still picture is one that covers it.
struct Frame {
  std::int64_t height;
  std::int64_t width;
  std::int64_t top = 0;
  std::int64_t left = 0;
  /// The four bytes of a fraction of seconds. Empty for a picture that is no part of an animation.
  std::string delay = {};
  Disposal disposal = Disposal::none;
  bool blends = false;
  std::vector<Chunk> data = {};
};

/// Stored samples come one to a byte or word. Expanded ones are colours as a viewer shows them.
enum class Samples { stored, expanded };

class Source {
 public:
  explicit Source(const std::filesystem::path& path);

  [[nodiscard]] const InputFile& file() const { return file_; }
  [[nodiscard]] const std::vector<Chunk>& chunks() const { return chunks_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  /// The first is what a reader without animation shows.
  [[nodiscard]] const std::vector<Frame>& frames() const { return frames_; }
  /// How often an animation plays, with 0 for ever. Nothing for a still picture.
  [[nodiscard]] std::optional<std::uint32_t> plays() const { return plays_; }

  /// The data of the first chunk of that name before the pixels, or nothing.
  [[nodiscard]] std::string leading(std::string_view name) const;

  [[nodiscard]] std::int64_t channels(Samples samples) const;

  /// Rows x columns x channels.
  [[nodiscard]] Array decode(const Frame& frame, Samples samples) const;

 private:
  void read_layout();
  void read_frames();
  [[nodiscard]] std::string prologue(const Frame& frame) const;

  InputFile file_;
  std::vector<Chunk> chunks_;
  std::string colours_;  ///< The chunks PLTE and tRNS.
  bool has_transparency_ = false;
  Layout layout_;
  std::vector<Frame> frames_;
  std::optional<std::uint32_t> plays_;
};

}  // namespace faltung::io::png
