#include <gmpxx.h>

#include <cctype>

#include "fuzz/target.hpp"
#include "io/integer_text.hpp"

namespace faltung::fuzz {
namespace {

/// Whatever stood between them, the number is the file's digits.
mpz_class digits_of(std::string_view input, bool is_hexadecimal) {
  std::string digits(input);
  std::erase_if(digits, [&](unsigned char letter) {
    return (is_hexadecimal ? std::isxdigit(letter) : std::isdigit(letter)) == 0;
  });
  return mpz_class(digits, is_hexadecimal ? 16 : 10);
}

void read(std::string_view input, const Path& folder) {
  const auto line_of = [&](std::string_view text) {
    const io::IntegerFile file = io::read_integer(saved(folder / "input.txt", text));
    return io::integer_line({file.value.limbs, file.value.is_negative}, file.is_hexadecimal);
  };
  const std::string line = line_of(input);
  require(without_error([&] { return line_of(line); }) == line);

  const auto has = [&](std::string_view sign) { return input.find(sign) != std::string_view::npos; };
  const mpz_class magnitude = digits_of(input, has("x") || has("X"));
  require(mpz_class(line, 0) == (has("-") || has("\u2212") || has("\u2013") ? -magnitude : magnitude));
}

Inputs seeds(const Path& /*folder*/) {
  return {"0\n", "\uFEFF\u2212 1,234,567\r\n", "+1.234.567.890.123.456.789.012",
          "-0x00Ff_ffff'0123456789abcdef", "1234567890\\\n1234567890\u202F123\u00A0456\u2019789\x1A"};
}

}  // namespace

const Target number{"number", read, seeds};

}  // namespace faltung::fuzz
