#include "fuzz/target.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "io/file.hpp"

namespace faltung::fuzz {

std::string refusal_of(const Target& target, std::string_view input, const Path& folder) {
  try {
    target.read(input, folder);
    return {};
  } catch (const Error& error) {
    require(error.kind() == ErrorKind::invalid_argument, error.what());
    require_readable(error.what());
    return error.what();
  }
}

void require(bool holds, std::string_view detail, std::source_location place) {
  if (!holds) throw std::logic_error(fmt::format("{}:{}: {}", place.file_name(), place.line(), detail));
}

void require_readable(std::string_view message) {
  constexpr std::size_t room_for_a_shape_and_two_paths = 2000;
  const auto is_control = [](unsigned char letter) { return letter < ' '; };
  require(!message.empty() && message.size() < room_for_a_shape_and_two_paths, message);
  require(std::ranges::none_of(message, is_control), message);
}

Path saved(const Path& file, std::string_view bytes) {
  // Some file systems wait for the disk when a file is overwritten.
  remove(file);
  io::OutputFile output(file);
  if (!bytes.empty()) output.write(bytes.data(), bytes.size());
  output.close();
  return file;
}

}  // namespace faltung::fuzz
