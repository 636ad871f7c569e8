#include "ops/mersenne/prove/proof_file.hpp"

#include <algorithm>
#include <charconv>

#include "core/fail.hpp"
#include "ops/mersenne/prove/checkpoint.hpp"
#include "ops/mersenne/prove/durable_file.hpp"
#include "ops/mersenne/square/modulus.hpp"

namespace faltung::mersenne {
namespace {

constexpr std::size_t most_header_bytes = 2 * most_factor_digits;

struct Header {
  Cofactor number;
  std::int64_t power = 0;
  std::int64_t bytes = 0;
};

/// Takes a line that starts with `key`, and returns the rest of it.
std::string_view take_line(std::string_view& text, std::string_view key) {
  const std::size_t end = text.find('\n');
  if (!text.starts_with(key) || end == std::string_view::npos)
    reject("expected a whole line that starts with '{}'; this is no PRP proof, or it is cut", key);
  const std::string_view value = text.substr(key.size(), end - key.size());
  if (value.ends_with('\r')) reject("its lines end with CR LF; copy the proof as a binary file, not as text");
  text.remove_prefix(end + 1);
  return value;
}

std::int64_t number_in(std::string_view text, std::string_view what) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size())
    reject("its {} is not a whole number in range", what);
  return value;
}

Cofactor parse_number(std::string_view text) {
  std::size_t slash = text.find('/');
  const std::int64_t exponent = number_in(text.substr(0, slash), "exponent");
  std::vector<std::string> factors;
  while (slash != std::string_view::npos) {
    text.remove_prefix(slash + 1);
    slash = text.find('/');
    factors.emplace_back(text.substr(0, slash));
  }
  return make_cofactor(exponent, factors);
}

Header parse_header(std::string_view start, std::int64_t file_bytes) {
  start = start.substr(0, most_header_bytes);
  std::string_view rest = start;
  if (!take_line(rest, "PRP PROOF").empty()) reject("its first line is not 'PRP PROOF'");
  if (const std::int64_t version = number_in(take_line(rest, "VERSION="), "version"); version != 2)
    reject("the proof has version {}; only 2 is read", version);
  if (const std::int64_t size = number_in(take_line(rest, "HASHSIZE="), "hash size"); size != 64)
    reject("the proof has hash size {}; only 64 is read", size);
  const std::int64_t power = number_in(take_line(rest, "POWER="), "power");
  if (power < 1 || power > most_proof_power)
    reject("the proof has power {}; it must be from 1 to {}", power, most_proof_power);
  Header header{parse_number(take_line(rest, "NUMBER=M")), power};
  header.bytes = std::ssize(start) - std::ssize(rest);
  const std::int64_t expected = header.bytes + (power + 1) * Modulus(header.number.exponent).bytes();
  if (file_bytes != expected) {
    reject("the proof {}: it has {} bytes, and its header implies {}",
           file_bytes < expected ? "is cut" : "is too long", file_bytes, expected);
  }
  return header;
}

Header header_of(std::string_view start, std::int64_t file_bytes, std::string_view name) {
  try {
    return parse_header(start, file_bytes);
  } catch (const Error& error) {
    reject("{}: {}", name, error.what());
  }
}

}  // namespace

std::string encode_proof(const Proof& proof) {
  const Modulus modulus(proof.number.exponent);
  std::string bytes = fmt::format("PRP PROOF\nVERSION=2\nHASHSIZE=64\nPOWER={}\nNUMBER={}\n", proof.power(),
                                  proof.number.name());
  bytes.reserve(bytes.size() + (proof.power() + 1) * modulus.bytes());
  bytes += modulus.to_bytes(proof.last);
  for (const mpz_class& middle : proof.middles) bytes += modulus.to_bytes(middle);
  return bytes;
}

Proof decode_proof(std::string_view bytes, std::string_view name) {
  const Header header = header_of(bytes, std::ssize(bytes), name);
  const std::int64_t size = Modulus(header.number.exponent).bytes();
  const auto residue = [&](std::int64_t index) {
    return from_bytes(bytes.substr(header.bytes + index * size, size));
  };
  Proof proof{header.number, residue(0)};
  for (std::int64_t index = 1; index <= header.power; ++index) proof.middles.push_back(residue(index));
  return proof;
}

Proof read_proof(const std::filesystem::path& file) {
  const std::string start = read_start(file, most_header_bytes);
  std::error_code ignored;
  const auto size = static_cast<std::int64_t>(file_size(file, ignored));
  header_of(start, size, file.string());
  return decode_proof(read_start(file, size), file.string());
}

std::filesystem::path proof_file(const std::filesystem::path& folder, std::int64_t exponent, int power) {
  return folder / fmt::format("{}-{}.proof", exponent, power);
}

}  // namespace faltung::mersenne
