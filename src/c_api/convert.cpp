#include "faltung/convert.h"

#include "c_api/arguments.hpp"
#include "faltung/convert.hpp"

using namespace faltung;
using namespace faltung::c_api;

namespace {

ConvertOptions to_options(const faltung_convert_options* pointer) {
  const faltung_convert_options given = read_options(pointer);
  ConvertOptions options{.dtype = to_dtype(given.dtype),
                         .offset = given.offset,
                         .transpose = to_option_list(given.transpose, given.transpose_count, "transpose")};
  if (given.scale != nullptr) options.scale = *given.scale;
  if (given.device != nullptr) options.device = given.device;
  return options;
}

}  // namespace

faltung_status faltung_convert(faltung_view source, faltung_view out, const faltung_convert_options* options,
                               const faltung_stream* stream) {
  return guarded([&] {
    convert(to_view(source, "source"), to_view(out, "out"), to_options(options), to_stream(stream));
  });
}

faltung_status faltung_convert_new(faltung_view source, const faltung_convert_options* options,
                                   const faltung_stream* stream, faltung_array** result) {
  return create(result, "result",
                [&] { return convert(to_view(source, "source"), to_options(options), to_stream(stream)); });
}
