#include "io/tiff/tags.hpp"

#include <tiffio.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/fail.hpp"

namespace faltung::io::tiff {
namespace {

constexpr Encoding little_endian;

std::size_t width_of(int type) {
  return type > 0 && type <= TIFF_IFD8 ? TIFFDataWidth(static_cast<TIFFDataType>(type)) : 0;
}

/// A fraction is two words.
std::size_t word_of(int type) { return type == TIFF_RATIONAL || type == TIFF_SRATIONAL ? 4 : width_of(type); }

std::vector<std::uint64_t> words_in(const Tag& tag) {
  std::vector<std::uint64_t> words;
  const std::size_t width = word_of(tag.type);
  for (std::size_t start = 0; start < tag.bytes.size(); start += width)
    words.push_back(little_endian.value_of(std::string_view(tag.bytes).substr(start, width)));
  return words;
}

bool points_to_directory(std::uint16_t code, int type) {
  return code != TIFFTAG_SUBIFD && (code == TIFFTAG_EXIFIFD || code == TIFFTAG_GPSIFD || type == TIFF_IFD ||
                                    code == TIFFTAG_INTEROPERABILITYIFD || type == TIFF_IFD8);
}

class TagReader {
 public:
  TagReader(const InputFile& file, Encoding encoding)
      : file_(file), encoding_(encoding), bytes_left_(2 * file.size()) {}

  Tags read(std::uint64_t position, std::initializer_list<std::uint16_t> wanted, int depth) {
    const std::size_t count_bytes = encoding_.big ? 8 : 2;
    const std::size_t entry_bytes = 4 + 2 * encoding_.word();
    const std::uint64_t count = encoding_.value_of(take(position, 1, count_bytes));
    const std::string table = take(position + count_bytes, count, entry_bytes);
    Tags tags;
    for (std::size_t start = 0; start < table.size(); start += entry_bytes) {
      const std::string_view entry = std::string_view(table).substr(start, entry_bytes);
      const auto code = static_cast<std::uint16_t>(encoding_.value_of(entry.substr(0, 2)));
      if (wanted.size() == 0 || std::ranges::count(wanted, code) > 0) add(tags, code, value_in(entry), depth);
    }
    return tags;
  }

 private:
  std::string take(std::uint64_t position, std::uint64_t count, std::size_t width) {
    const std::uint64_t bytes = std::min<std::uint64_t>(count, file_.size()) * width;
    file_.require(position, bytes);
    if (bytes > bytes_left_) reject("the TIFF file is damaged: its tags claim more bytes than it has");
    bytes_left_ -= bytes;
    return file_.read_text(static_cast<std::int64_t>(position), static_cast<std::int64_t>(bytes));
  }

  Tag value_in(std::string_view entry) {
    Tag tag{static_cast<int>(encoding_.value_of(entry.substr(2, 2)))};
    const std::size_t width = width_of(tag.type);
    if (width == 0) return tag;
    const std::uint64_t count = encoding_.value_of(entry.substr(4, encoding_.word()));
    const std::string_view value = entry.substr(4 + encoding_.word());
    tag.bytes = count <= value.size() / width ? std::string(value.substr(0, count * width))
                                              : take(encoding_.value_of(value), count, width);
    tag.bytes = tag.bytes_in(encoding_);
    return tag;
  }

  void add(Tags& tags, std::uint16_t code, Tag tag, int depth) {
    if (tag.bytes.empty()) return;
    if (code == TIFFTAG_IMAGEDESCRIPTION) {
      tags.descriptions.emplace_back(tag.bytes.c_str());
    } else if (!points_to_directory(code, tag.type)) {
      tags.entries.emplace(code, std::move(tag));
    } else if (depth > 0) {
      try {
        Tags child = read(words_in(tag).front(), {}, depth - 1);
        tags.entries[code] = {TIFF_LONG};
        tags.entries[code].children.push_back(std::move(child));
      } catch (const Error& error) {
        // Many editors copy the pointer without its directory, and other readers pass over that.
        if (error.kind() != ErrorKind::invalid_argument) throw;
      }
    }
  }

  const InputFile& file_;
  Encoding encoding_;
  std::uint64_t bytes_left_;  ///< Values may overlap, and so could fill any memory.
};

/// The best convergent whose terms also fit readers that take them as signed.
std::pair<double, double> as_fraction(double ratio) {
  constexpr double largest = 0x1p31 - 1;
  std::pair<double, double> previous{1, 0};
  double rest = std::min(ratio, largest);
  std::pair<double, double> current{std::floor(rest), 1};
  while (rest != std::floor(rest) && std::abs(current.first / current.second - ratio) > 1e-14 * ratio) {
    rest = 1 / (rest - std::floor(rest));
    const double whole = std::floor(rest);
    const std::pair next{whole * current.first + previous.first, whole * current.second + previous.second};
    if (!(next.first <= largest && next.second <= largest)) break;
    previous = std::exchange(current, next);
  }
  return current;
}

}  // namespace

std::string Encoding::bytes_of(std::uint64_t value, std::size_t width) const {
  std::string digits;
  for (; digits.size() < width; value >>= 8) digits += static_cast<char>(value);
  if (big_endian) std::ranges::reverse(digits);
  return digits;
}

std::uint64_t Encoding::value_of(std::string_view bytes) const {
  std::uint64_t value = 0;
  for (std::size_t place = 0; place < bytes.size(); ++place)
    value = value << 8 | static_cast<unsigned char>(bytes[big_endian ? place : bytes.size() - 1 - place]);
  return value;
}

Tag::Tag(int data_type, std::string values) : type(data_type), bytes(std::move(values)) {}

std::size_t Tag::count() const { return bytes.size() / width_of(type); }

std::string Tag::bytes_in(Encoding encoding) const {
  std::string result = bytes;
  const auto width = static_cast<std::ptrdiff_t>(word_of(type));
  if (!encoding.big_endian || width == 1) return result;
  for (auto word = result.begin(); word != result.end(); word += width) std::reverse(word, word + width);
  return result;
}

std::vector<std::uint64_t> Tags::integers(std::uint16_t tag) const {
  if (!has(tag)) return {};
  for (const int type : {TIFF_BYTE, TIFF_SHORT, TIFF_LONG, TIFF_LONG8, TIFF_IFD, TIFF_IFD8}) {
    if (entries.at(tag).type == type) return words_in(entries.at(tag));
  }
  return {};
}

std::vector<double> Tags::reals(std::uint16_t tag) const {
  if (!has(tag)) return {};
  const int type = entries.at(tag).type;
  const bool is_real = type == TIFF_DOUBLE || type == TIFF_FLOAT || type == TIFF_RATIONAL;
  const std::vector<std::uint64_t> words = is_real ? words_in(entries.at(tag)) : integers(tag);
  std::vector<double> values;
  for (std::size_t index = 0; index < words.size(); ++index) {
    double& value = values.emplace_back(static_cast<double>(words[index]));
    if (type == TIFF_DOUBLE) value = std::bit_cast<double>(words[index]);
    if (type == TIFF_FLOAT) value = std::bit_cast<float>(static_cast<std::uint32_t>(words[index]));
    if (type == TIFF_RATIONAL) value = words[++index] == 0 ? 0 : value / static_cast<double>(words[index]);
  }
  return values;
}

std::string Tags::text(std::uint16_t tag) const {
  if (!has(tag) || entries.at(tag).type != TIFF_ASCII) return {};
  const std::string& bytes = entries.at(tag).bytes;
  return bytes.substr(0, bytes.find('\0'));
}

std::uint64_t Tags::integer(std::uint16_t tag, std::uint64_t otherwise) const {
  const std::vector<std::uint64_t> values = integers(tag);
  return values.empty() ? otherwise : values.front();
}

void Tags::set_integers(std::uint16_t tag, TIFFDataType type, const std::vector<std::uint64_t>& values) {
  Tag& entry = entries[tag] = {type};
  for (const std::uint64_t value : values) entry.bytes += little_endian.bytes_of(value, word_of(type));
  if (values.empty()) entries.erase(tag);
}

void Tags::set_doubles(std::uint16_t tag, const std::vector<double>& values) {
  std::vector<std::uint64_t> words(values.size());
  std::ranges::transform(values, words.begin(), std::bit_cast<std::uint64_t, double>);
  set_integers(tag, TIFF_DOUBLE, words);
}

void Tags::set_rational(std::uint16_t tag, double value) {
  const auto [numerator, denominator] = as_fraction(value);
  set_integers(tag, TIFF_RATIONAL,
               {static_cast<std::uint64_t>(numerator), static_cast<std::uint64_t>(denominator)});
}

void Tags::erase(std::initializer_list<std::uint16_t> tags) {
  for (const std::uint16_t tag : tags) entries.erase(tag);
}

Tags read_tags(const InputFile& file, Encoding encoding, std::uint64_t position,
               std::initializer_list<std::uint16_t> wanted) {
  return TagReader(file, encoding).read(position, wanted, 2);
}

}  // namespace faltung::io::tiff
