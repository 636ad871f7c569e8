#pragma once

/// A FITS file is a row of HDUs, each a header and its data in blocks of 2880 bytes. They are listed here and
/// not by CFITSIO, which trusts each header that it passes, and rewrites those that it copies.

#include <span>

#include "faltung/view.hpp"
#include "io/file.hpp"
#include "io/fits/cards.hpp"

namespace faltung::io::fits {

constexpr std::int64_t block_bytes = 2880;

struct Hdu {
  Cards cards;  ///< As in the file, without END.
  std::int64_t start = 0;
  std::int64_t data_start = 0;
  std::int64_t end = 0;
  bool is_compressed = false;  ///< It is a table of an image's tiles.
  Shape shape = {};            ///< Empty unless it holds an image.
  std::string name = {};

  /// Whether the name is this one, whatever the case.
  [[nodiscard]] bool is_named(std::string_view other) const;
  [[nodiscard]] double version() const { return finite_number_of(cards, "EXTVER").value_or(1); }
  [[nodiscard]] int bitpix() const;
};

class File {
 public:
  /// Refuses a file that is cut short or has no image. One in gzip is unpacked into memory.
  explicit File(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::span<const char> unpacked() const { return unpacked_; }
  [[nodiscard]] std::int64_t size() const { return unpacked_.empty() ? file_.size() : std::ssize(unpacked_); }
  [[nodiscard]] std::string bytes(std::int64_t offset, std::int64_t count) const;

  [[nodiscard]] const std::vector<Hdu>& hdus() const { return hdus_; }

  /// The HDU of each image. Tables of distortions are stored as images, but are none.
  [[nodiscard]] const std::vector<std::size_t>& images() const { return images_; }
  [[nodiscard]] bool is_peer_of_first(std::size_t hdu) const;

  /// An image's cards, without those on how it is stored.
  [[nodiscard]] Cards own_cards(std::size_t hdu) const;
  /// The same with those that it inherits.
  [[nodiscard]] Cards all_cards(std::size_t hdu) const;

 private:
  [[nodiscard]] Hdu read_hdu(std::int64_t start) const;
  [[nodiscard]] bool has_extension_at(std::int64_t start) const;

  std::filesystem::path path_;
  InputFile file_;
  std::vector<char> unpacked_;
  std::vector<Hdu> hdus_;
  std::vector<std::size_t> images_;
};

/// Where an image came from, which is what only FITS knows of it.
struct Origin {
  std::shared_ptr<const File> file;
  std::size_t hdu = 0;
};

}  // namespace faltung::io::fits
