#pragma once

#include <fitsio.h>

#include <array>
#include <cerrno>
#include <new>

#include "core/fail.hpp"
#include "io/fits/file.hpp"

namespace faltung::io::fits {

/// Calls CFITSIO, whose functions take a status last.
template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
  int status = 0;
  errno = 0;
  function(arguments..., &status);
  if (status == 0) return;
  // Its decompressors have one status for every failure.
  if (status == MEMORY_ALLOCATION || errno == ENOMEM) throw std::bad_alloc();
  std::array<char, FLEN_STATUS> text{};
  // That of Rice is 1, which has no text of its own.
  fits_get_errstatus(status == 1 ? DATA_DECOMPRESSION_ERR : status, text.data());
  if (status == FILE_NOT_OPENED) fail(ErrorKind::io, "CFITSIO {}", text.data());
  reject("the FITS file is damaged: {}", text.data());
}

/// CFITSIO's own view of a file, which must outlive it.
class Cursor {
 public:
  explicit Cursor(const File& file);
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  ~Cursor();

  /// Refuses the tables and compressed images on which CFITSIO would crash, since it trusts their parameters.
  void move_to(std::size_t hdu);

  /// Refuses Rice and HCOMPRESS tiles past whose end CFITSIO would read. This reads the whole current image.
  void check_streams() const;

  [[nodiscard]] fitsfile* get() const { return handle_; }

 private:
  const File& file_;
  void* memory_;  ///< CFITSIO keeps the addresses of these two.
  std::size_t memory_bytes_;
  fitsfile* handle_ = nullptr;
  std::size_t checked_ = 0;  ///< The last HDU whose header is safe to read.
};

}  // namespace faltung::io::fits
