#include "runtime/program_source.hpp"

#include <array>

#include "core/element_traits.hpp"
#include "core/embedded_files.hpp"
#include "core/fail.hpp"

namespace faltung {
namespace {

std::string_view storage_name(ElementType type) {
  // In the order of ElementType. Kernels see complex data as its two real parts.
  constexpr std::array names{"uchar", "char",  "uchar",  "short", "ushort", "int",   "uint",
                             "long",  "ulong", "ushort", "float", "double", "float", "double"};
  return names.at(static_cast<std::size_t>(type));
}

void define_type(std::string& text, std::string_view name, ElementType type) {
  text += fmt::format("#define {}_TYPE {}\n", name, storage_name(type));
  const auto define_fact = [&](std::string_view fact, bool holds) {
    text += fmt::format("#define {}_IS_{} {:d}\n", name, fact, holds);
  };
  define_fact("BOOL", type == ElementType::boolean);
  define_fact("HALF", type == ElementType::float16);
  define_fact("INTEGER", is_integer(type));
  define_fact("SIGNED", is_signed_integer(type));
}

void append_file(std::string& text, std::string_view name) {
  constexpr std::string_view directive = "#include \"";
  std::string_view rest = embedded_files().at(fmt::format("kernels/{}", name));
  text += fmt::format("#line 1 \"{}\"\n", name);
  for (int number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (line.starts_with(directive)) {
      append_file(text, line.substr(directive.size(), line.rfind('"') - directive.size()));
      text += fmt::format("#line {} \"{}\"\n", number + 1, name);
    } else {
      text.append(line).push_back('\n');
    }
  }
}

}  // namespace

std::string expand(const ProgramSource& source) {
  std::string text = fmt::format("#define THREADS {}\n#define SHARED_BYTES {}\n#define RESIDENT_GROUPS {}\n",
                                 source.threads, source.shared_bytes, source.resident_groups);
  text += fmt::format("#define STARTS_EARLY {:d}\n", source.may_start_early);
  for (const auto& [name, value] : source.integers) text += fmt::format("#define {} {}\n", name, value);
  for (const auto& [name, type] : source.types) define_type(text, name, type);
  append_file(text, "dialect/dialect.cl");
  if (!source.prelude.empty()) append_file(text, source.prelude);
  append_file(text, source.entry + ".cl");
  return text;
}

}  // namespace faltung
