#include "faltung/element_type.hpp"

#include <array>
#include <string>

#include "core/fail.hpp"

namespace faltung {
namespace {

struct Description {
  std::string_view name;
  std::int64_t size;
};

// In the order of ElementType.
constexpr auto descriptions = std::to_array<Description>({{"bool", 1},
                                                          {"int8", 1},
                                                          {"uint8", 1},
                                                          {"int16", 2},
                                                          {"uint16", 2},
                                                          {"int32", 4},
                                                          {"uint32", 4},
                                                          {"int64", 8},
                                                          {"uint64", 8},
                                                          {"float16", 2},
                                                          {"float32", 4},
                                                          {"float64", 8},
                                                          {"complex64", 8},
                                                          {"complex128", 16}});

const Description& describe(ElementType type) {
  const auto index = static_cast<std::size_t>(type);
  if (index >= descriptions.size()) reject("{} is not an element type", static_cast<int>(type));
  return descriptions[index];
}

}  // namespace

std::int64_t size_of(ElementType type) { return describe(type).size; }

std::string_view name_of(ElementType type) { return describe(type).name; }

ElementType parse_element_type(std::string_view name) {
  std::string known;
  for (std::size_t index = 0; index < descriptions.size(); ++index) {
    if (descriptions[index].name == name) return static_cast<ElementType>(index);
    known += fmt::format("{}{}", index == 0 ? "" : ", ", descriptions[index].name);
  }
  reject("unknown element type '{}'; expected one of {}", name, known);
}

}  // namespace faltung
