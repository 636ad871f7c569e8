/// NumPy's .npy: a signature, a version, the length of a Python dictionary, that dictionary, and the
/// elements.

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/flat.hpp"
#include "io/fortran_order.hpp"
#include "io/text.hpp"
#include "io/type_code.hpp"

namespace faltung::io {
namespace {

constexpr std::int64_t version_offset = 6;
constexpr std::int64_t length_offset = 8;
constexpr std::int64_t longest_dictionary = 65535;
constexpr std::size_t most_axes = 64;

/// The dictionary from the key's value on.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  if (colon == std::string_view::npos) reject("the .npy header is damaged: it has no '{}'", key);
  return trimmed(dictionary.substr(colon + 1));
}

Shape parse_shape(std::string_view value) {
  const std::size_t end = value.find(')');
  if (!value.starts_with('(') || end == std::string_view::npos) reject("the .npy header has a damaged shape");
  Shape shape;
  for (const std::string_view word : words_of(value.substr(1, end - 1), ", L")) {  // Python 2 wrote "3L".
    const auto extent = parse_number<std::int64_t>(word);
    if (!extent) reject("the .npy header has '{}' in its shape", excerpt(word));
    shape.push_back(*extent);
  }
  if (shape.size() > most_axes)
    reject("the .npy header has {} axes; the limit is {}", shape.size(), most_axes);
  return shape;
}

bool parse_flag(std::string_view value) {
  if (!value.starts_with("True") && !value.starts_with("False"))
    reject("the .npy header has a damaged order");
  return value.starts_with("True");
}

/// `numpy.save` appends when it is given an open file.
void refuse_further_arrays(const InputFile& file, std::int64_t end) {
  if (file.size() - end >= version_offset &&
      file.read_text(end, version_offset) == file.read_text(0, version_offset))
    reject("holds several arrays, one after another; save each by itself, or save them as one stack");
}

}  // namespace

std::unique_ptr<Decoder> open_npy(const Path& path) {
  InputFile file(path);
  const std::uint64_t version = file.read_unsigned(version_offset, 1, false);
  if (version < 1 || version > 3) reject(".npy version {} is not supported; expected 1, 2 or 3", version);
  const int length_bytes = version == 1 ? 2 : 4;
  const auto length = static_cast<std::int64_t>(file.read_unsigned(length_offset, length_bytes, false));
  if (length > longest_dictionary) reject("the .npy header claims {} bytes; the limit is 65535", length);
  const std::string dictionary = file.read_text(length_offset + length_bytes, length);

  const std::string_view code = trimmed(split(value_of(dictionary, "descr"), ",}").front(), " '\"");
  const std::optional<ElementType> type = type_of_code(code);
  if (!type) reject("the element type '{}' is not supported; expected plain numbers or bool", excerpt(code));
  const FlatLayout layout{.offset = length_offset + length_bytes + length,
                          .big_endian = code.starts_with('>'),
                          .fortran_order = parse_flag(value_of(dictionary, "fortran_order"))};
  const Shape shape = parse_shape(value_of(dictionary, "shape"));
  refuse_further_arrays(file, layout.offset + element_count(shape) * size_of(*type));
  auto decoder = open_flat(std::move(file), {shape, *type}, layout);
  return layout.fortran_order ? for_slabs(std::move(decoder)) : std::move(decoder);
}

std::unique_ptr<Encoder> create_npy(const Path& path, const ImageHeader& header) {
  std::string extents;
  for (const std::int64_t extent : header.shape) extents += fmt::format("{},", extent);
  std::string dictionary =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}",
                  size_of(header.type) == 1 ? '|' : '<', type_code(header.type), extents);
  constexpr std::int64_t start = length_offset + 2;
  const std::int64_t length = round_up(start + std::ssize(dictionary) + 1, 64) - start;
  dictionary.resize(length - 1, ' ');
  const std::string version_and_length{1, 0, static_cast<char>(length), static_cast<char>(length >> 8)};
  return create_flat(path, {header.type, "\x93NUMPY" + version_and_length + dictionary + "\n"});
}

}  // namespace faltung::io
