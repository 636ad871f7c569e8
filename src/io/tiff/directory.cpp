#include "io/tiff/directory.hpp"

#include <tiff.h>

#include <bit>
#include <cmath>
#include <utility>

namespace faltung::io::tiff {
namespace {

std::string little_endian(std::uint64_t value, std::size_t bytes) {
  std::string digits;
  for (; digits.size() < bytes; value >>= 8) digits += static_cast<char>(value);
  return digits;
}

/// The first convergent that rounds to `ratio`. libtiff hands us 40/13 as a float, and this finds it again.
std::pair<double, double> as_fraction(float ratio) {
  std::pair<double, double> previous{0, 1};
  std::pair<double, double> current{1, 0};
  for (double rest = ratio; static_cast<float>(current.first / current.second) != ratio;) {
    const double whole = std::floor(rest);
    const std::pair next{whole * current.first + previous.first, whole * current.second + previous.second};
    if (next.first >= 0x1p32 || next.second >= 0x1p32) break;
    previous = std::exchange(current, next);
    rest = 1 / (rest - whole);
  }
  return current;
}

}  // namespace

void Directory::set(std::uint16_t tag, const std::vector<std::uint16_t>& values) {
  Entry& entry = entries_[tag] = {TIFF_SHORT, values.size(), {}};
  for (const std::uint16_t value : values) entry.bytes += little_endian(value, 2);
}

void Directory::set(std::uint16_t tag, const std::vector<double>& values) {
  Entry& entry = entries_[tag] = {TIFF_DOUBLE, values.size(), {}};
  for (const double value : values) entry.bytes += little_endian(std::bit_cast<std::uint64_t>(value), 8);
}

void Directory::set(std::uint16_t tag, float ratio) {
  const auto [numerator, denominator] = as_fraction(ratio);
  entries_[tag] = {TIFF_RATIONAL, 1,
                   little_endian(static_cast<std::uint64_t>(numerator), 4) +
                       little_endian(static_cast<std::uint64_t>(denominator), 4)};
}

void Directory::set(std::uint16_t tag, const std::string& text) {
  const std::string terminated = text.ends_with('\0') ? text : text + '\0';
  entries_[tag] = {TIFF_ASCII, terminated.size(), terminated};
}

void Directory::set_long(std::uint16_t tag, std::int64_t value) {
  entries_[tag] = {TIFF_LONG, 1, little_endian(value, 4)};
}

void Directory::set_positions(std::uint16_t tag, const std::vector<std::int64_t>& values) {
  Entry& entry = entries_[tag] = {big_ ? TIFF_LONG8 : TIFF_LONG, values.size(), {}};
  for (const std::int64_t value : values) entry.bytes += little_endian(value, big_ ? 8 : 4);
}

std::string Directory::bytes(std::int64_t position, bool is_last) const {
  const std::size_t word = big_ ? 8 : 4;
  std::string table = little_endian(entries_.size(), big_ ? 8 : 2);
  const std::size_t values_position = position + table.size() + entries_.size() * (4 + 2 * word) + word;
  std::string values;
  for (const auto& [tag, entry] : entries_) {
    table += little_endian(tag, 2) + little_endian(entry.type, 2) + little_endian(entry.count, word);
    if (entry.bytes.size() <= word) {
      table += entry.bytes + std::string(word - entry.bytes.size(), '\0');
    } else {
      table += little_endian(values_position + values.size(), word);
      values += entry.bytes + std::string(entry.bytes.size() % 2, '\0');
    }
  }
  return table + little_endian(is_last ? 0 : values_position + values.size(), word) + values;
}

std::string Directory::file_header(bool big, std::int64_t first_directory) {
  if (big)
    return "II" + little_endian(TIFF_VERSION_BIG, 2) + little_endian(8, 4) +
           little_endian(first_directory, 8);
  return "II" + little_endian(TIFF_VERSION_CLASSIC, 2) + little_endian(first_directory, 12);
}

}  // namespace faltung::io::tiff
