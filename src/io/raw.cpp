#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/flat.hpp"
#include "io/type_code.hpp"

namespace faltung::io {

std::unique_ptr<Decoder> open_raw(const Path& path, const RawLayout& layout) {
  const std::optional<ElementType> coded = type_of_code(layout.type);
  const ElementType type = coded ? *coded : parse_element_type(layout.type);
  InputFile file(path);
  const std::int64_t bytes = element_count(layout.shape) * size_of(type);
  if (bytes != file.size()) {
    reject("the file has {} bytes, but {} {} takes {}; check --raw-shape and --raw-dtype", file.size(),
           to_string(layout.shape), name_of(type), bytes);
  }
  return open_flat(std::move(file), {layout.shape, type}, {.big_endian = layout.type.starts_with('>')});
}

std::unique_ptr<Encoder> create_raw(const Path& path, const ImageHeader& header) {
  return create_flat(path, {header.type});
}

}  // namespace faltung::io
