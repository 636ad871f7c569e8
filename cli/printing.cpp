#include "printing.hpp"

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "io/text.hpp"

namespace faltung::cli {

std::string printable(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, io::is_control, ' ');
  return line;
}

void print_error(std::string_view message) {
  std::fprintf(stderr, "faltung: %s\n", printable(message).c_str());
}

void print_note(std::string_view message) { print_error("note: " + std::string(message)); }

void print_indented(const nlohmann::ordered_json& json) {
  std::puts(json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace).c_str());
}

}  // namespace faltung::cli
