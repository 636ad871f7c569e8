#include "io/integer_text.hpp"

#include <gmp.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstring>
#include <vector>

#include "core/arithmetic.hpp"
#include "io/digit_groups.hpp"
#include "io/file.hpp"
#include "io/naming.hpp"

namespace faltung::io {
namespace {

static_assert(std::is_same_v<mp_limb_t, std::uint64_t>);

/// Of 2^34 bits.
constexpr std::size_t most_hexadecimal_digits = std::size_t{1} << 32;
constexpr std::size_t most_decimal_digits = 5'171'655'946;
/// Room for those with a separator after every second one.
constexpr std::uintmax_t longest_file = std::uintmax_t{1} << 33;

constexpr auto blanks =
    std::to_array<std::string_view>({" ", "\t", "\u200B", "\u00A0", "\u2007", "\u2009", "\u202F", "\x1A"});
/// The backslash is how bc continues a line.
constexpr auto separators = std::to_array<std::string_view>({"_", "'", "\u2019", "\\", ",", "."});
constexpr auto signs = std::to_array<std::string_view>({"+", "-", "\u2212", "\u2013"});

bool is_among(const auto& letters, std::string_view letter) {
  return std::ranges::find(letters, letter) != letters.end();
}

int digit_of(int byte) {
  if (byte >= '0' && byte <= '9') return byte - '0';
  const int lower = byte | ' ';
  return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : 16;
}

class Scanner {
 public:
  explicit Scanner(std::FILE* stream) : stream_(stream) {}

  IntegerFile scan() {
    for (int byte = getc_unlocked(stream_); byte != EOF; byte = getc_unlocked(stream_)) {
      ++position_.column;
      if (const int digit = digit_of(byte); digit < base_) {
        take_digit(digit);
      } else {
        take(letter_from(byte));
      }
    }
    if (std::ferror(stream_) != 0) reject("cannot read: {}", std::strerror(errno));
    if (digits_.empty()) reject("there are no digits; expected an integer such as -1234 or 0x4d2");
    if (const auto doubt = groups_.finish(digits_.size(), digits_.front() == 0))
      refuse(doubt->position,
             fmt::format("{}; expected one integer, such as 1234567 or 1_234_567", doubt->cause));
    Array limbs = magnitude();
    const bool is_negative = is_negative_ && limbs.size() > 0;
    return {{std::move(limbs), is_negative}, base_ == 16};
  }

 private:
  std::string letter_from(int lead) {
    std::string letter(1, static_cast<char>(lead));
    const int length = std::countl_one(static_cast<unsigned char>(lead));
    bool is_text = lead != 0 && length != 1 && length <= 4;
    while (is_text && std::ssize(letter) < length) {
      const int next = getc_unlocked(stream_);
      is_text = (next & 0xC0) == 0x80;
      letter += static_cast<char>(next);
    }
    if (!is_text) refuse(position_, "this is not UTF-8 text; save the number as UTF-8 or ASCII");
    return letter;
  }

  void take_digit(int digit) {
    if (digits_.size() == (base_ == 10 ? most_decimal_digits : most_hexadecimal_digits))
      reject("the number has over {} digits; the limit is 2^34 bits", digits_.size());
    digits_.push_back(static_cast<unsigned char>(digit));
  }

  void take(std::string_view letter) {
    const bool is_at_start = digits_.empty() && base_ == 10;
    if (letter == "\n") {
      position_ = {position_.line + 1, 0};
      groups_.note_line_break(digits_.size());
    } else if (letter == "\uFEFF") {
      --position_.column;
    } else if (is_at_start && !has_sign_ && is_among(signs, letter)) {
      has_sign_ = true;
      is_negative_ = letter != "+";
    } else if ((letter == "x" || letter == "X") && base_ == 10 && digits_.size() == 1 && digits_[0] == 0) {
      base_ = 16;
      digits_.clear();
      groups_ = DigitGroups(base_);
    } else if (!is_at_start && is_among(separators, letter) &&
               (base_ == 10 || (letter != "." && letter != ","))) {
      take_separator(letter);
    } else if (letter == "\r" || letter == "\f") {
      groups_.note_line_break(digits_.size());
    } else if (is_among(blanks, letter)) {
      groups_.note_space(digits_.size(), position_);
    } else {
      const std::string shown = static_cast<unsigned char>(letter[0]) < ' '
                                    ? fmt::format("the control character {}", int{letter[0]})
                                    : fmt::format("'{}'", letter);
      refuse(position_, fmt::format("{} is not a {} digit; expected one integer such as -1234 or 0x4d2",
                                    shown, base_ == 10 ? "decimal" : "hexadecimal"));
    }
  }

  void take_separator(std::string_view letter) {
    if (letter == ",") groups_.note_comma(digits_.size(), position_);
    if (letter == ".") groups_.note_point(digits_.size(), position_);
    if (letter == "\\") {
      const int next = std::ungetc(getc_unlocked(stream_), stream_);
      if (next != '\n' && next != '\r') refuse(position_, "'\\' may only end a line");
    }
  }

  [[noreturn]] static void refuse(TextPosition position, std::string_view cause) {
    reject("line {}, column {}: {}", position.line, position.column, cause);
  }

  [[nodiscard]] Array magnitude() const {
    const auto first = std::ranges::find_if(digits_, [](unsigned char digit) { return digit != 0; });
    const std::int64_t count = digits_.end() - first;
    // A limb holds 19 decimal digits, and GMP wants one limb to spare.
    const auto room =
        std::make_shared<Array>(ElementType::uint64, Shape{ceil_div(count, base_ == 10 ? 19 : 16) + 1});
    const std::int64_t size = count == 0 ? 0 : mpn_set_str(room->data<mp_limb_t>(), &*first, count, base_);
    return {room->address(), ElementType::uint64, {size}, room};
  }

  std::FILE* stream_;
  TextPosition position_;
  std::vector<unsigned char> digits_;
  int base_ = 10;
  bool has_sign_ = false;
  bool is_negative_ = false;
  DigitGroups groups_{10};
};

}  // namespace

IntegerFile read_integer(const std::string& path) {
  return naming(path, [&] {
    const std::unique_ptr<std::FILE, CloseStream> stream(std::fopen(path.c_str(), "rbe"));
    if (!stream) reject("cannot open: {}; expected a text file that holds an integer", std::strerror(errno));
    std::error_code has_no_size;
    if (std::filesystem::file_size(path, has_no_size) > longest_file && !has_no_size)
      reject("the file has over 8 GiB; the limit is a number of 2^34 bits");
    return Scanner(stream.get()).scan();
  });
}

std::string integer_line(const IntegerView& value, bool is_hexadecimal) {
  const int base = is_hexadecimal ? 16 : 10;
  mpz_t storage;
  const mp_limb_t zero = 0;  // GMP may read one limb of a number that has none.
  const mp_limb_t* const limbs = value.limbs.size() == 0 ? &zero : value.limbs.data<mp_limb_t>();
  const mpz_srcptr magnitude = mpz_roinit_n(storage, limbs, value.limbs.size());
  std::string line = value.is_negative && mpz_sgn(magnitude) != 0 ? "-" : "";
  line += is_hexadecimal ? "0x" : "";
  const std::size_t start = line.size();
  line.resize(start + mpz_sizeinbase(magnitude, base) + 2);
  mpz_get_str(&line[start], base, magnitude);
  line.resize(line.find('\0'));
  line += '\n';
  return line;
}

}  // namespace faltung::io
