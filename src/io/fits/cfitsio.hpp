#pragma once

#include <fitsio.h>

#include <array>
#include <new>

#include "core/fail.hpp"

namespace faltung::io::fits {

/// Calls CFITSIO, whose functions take a status last.
template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
  int status = 0;
  function(arguments..., &status);
  if (status == 0) return;
  if (status == END_OF_FILE || status == READ_ERROR) reject("the FITS file is cut short");
  if (status == MEMORY_ALLOCATION) throw std::bad_alloc();
  std::array<char, FLEN_STATUS> text{};
  fits_get_errstatus(status, text.data());
  reject("the FITS file is damaged: {}", text.data());
}

/// CFITSIO trusts the parameters of tile compression, and crashes on some wrong ones as it enters the
/// extension. This checks the header that starts `offset` bytes after the data of the current one.
void check_next_header(fitsfile* file, LONGLONG offset);

/// Likewise it decodes an HCOMPRESS tile at the size that the tile itself states, whatever room there is.
void check_tiles(fitsfile* file);

/// Refuses the valid kinds of tile that CFITSIO would report as damage.
void require_supported_tiles(fitsfile* file);

}  // namespace faltung::io::fits
