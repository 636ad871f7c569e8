#include "io/type_code.hpp"

#include "io/text.hpp"

namespace faltung::io {

std::string type_code(ElementType type) { return name_of(type).front() + std::to_string(size_of(type)); }

std::optional<ElementType> type_of_code(std::string_view code) {
  for (int index = 0; index <= static_cast<int>(ElementType::complex128); ++index) {
    const auto type = static_cast<ElementType>(index);
    if (type_code(type) == trimmed(code, "<>|=")) return type;
  }
  return {};
}

}  // namespace faltung::io
