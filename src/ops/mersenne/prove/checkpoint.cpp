#include "ops/mersenne/prove/checkpoint.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <limits>

#include "core/fail.hpp"
#include "ops/mersenne/square/capacity.hpp"
#include "ops/mersenne/square/modulus.hpp"
#include "runtime/cache_folder.hpp"

namespace faltung::mersenne {
namespace {

constexpr std::string_view checkpoint_magic = "faltung mersenne checkpoint\n";
constexpr std::string_view residue_magic = "faltung mersenne residue\n";
constexpr std::int64_t checkpoint_format = 2;
constexpr std::int64_t residue_format = 1;
constexpr std::int64_t checksum_bytes = 32;
constexpr std::int64_t most_count = std::int64_t{1} << 40;

std::uint64_t seal_of(const mpz_class& residue) {
  constexpr std::uint64_t prime = (std::uint64_t{1} << 60) - 93;
  return mpz_fdiv_ui(residue.get_mpz_t(), prime);
}

class Writer {
 public:
  Writer(std::string_view magic, std::int64_t format) : bytes_(magic) { number(format); }

  template <class Number>
  void number(Number value, std::int64_t /*least*/ = 0, std::int64_t /*most*/ = 0) {
    const auto raw = std::bit_cast<std::array<char, 8>>(static_cast<std::int64_t>(value));
    bytes_.append(raw.data(), raw.size());
  }
  void text(std::string_view value) {
    number(value.size());
    bytes_ += value;
  }
  void residue(const mpz_class& value, const Modulus& modulus) { bytes_ += modulus.to_bytes(value); }

  [[nodiscard]] std::string finish() {
    bytes_ += digest(bytes_);
    return std::move(bytes_);
  }

 private:
  std::string bytes_;
};

/// Once anything is wrong, it yields the least values and `is_whole` stays false.
class Reader {
 public:
  Reader(std::string_view bytes, std::string_view magic) {
    if (!bytes.starts_with(magic) || bytes.size() < magic.size() + checksum_bytes) return;
    const std::string_view body = bytes.substr(0, bytes.size() - checksum_bytes);
    is_sound_ = bytes.ends_with(digest(body));
    rest_ = body.substr(magic.size());
  }

  std::int64_t next(std::int64_t least, std::int64_t most) {
    std::int64_t value = least;
    if (const std::string_view raw = take(8); is_sound_) std::memcpy(&value, raw.data(), raw.size());
    is_sound_ = is_sound_ && value >= least && value <= most;
    return is_sound_ ? value : least;
  }
  template <class Number>
  void number(Number& value, std::int64_t least, std::int64_t most) {
    value = static_cast<Number>(next(least, most));
  }
  void text(std::string& value) { value = take(next(0, most_count)); }
  mpz_class residue(const Modulus& modulus) {
    mpz_class value = from_bytes(take(modulus.bytes()));
    modulus.reduce(value);
    return value;
  }

  [[nodiscard]] bool is_whole() const { return is_sound_ && rest_.empty(); }

 private:
  std::string_view take(std::int64_t count) {
    is_sound_ = is_sound_ && count <= std::ssize(rest_);
    const std::string_view taken = rest_.substr(0, is_sound_ ? count : 0);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
  bool is_sound_ = false;
};

/// All that comes before the chain, for reading and for writing.
void transfer_header(auto& file, auto& checkpoint, std::int64_t format) {
  file.number(checkpoint.test, 0, 2);
  file.number(checkpoint.exponent, 2, largest_exponent);
  file.text(checkpoint.identity);
  file.number(checkpoint.shift, 0, checkpoint.exponent - 1);
  file.number(checkpoint.checks_passed, 0, most_count);
  file.number(checkpoint.checks_failed, 0, most_count);
  file.text(checkpoint.device);
  file.text(checkpoint.method);
  file.number(checkpoint.length, 0, most_count);
  file.number(checkpoint.ending.timestamp, 0, most_count);
  file.text(checkpoint.ending.number);
  file.number(checkpoint.ending.is_prime, 0, 1);
  file.number(checkpoint.ending.proof_power, 0, most_proof_power);
  file.text(checkpoint.ending.proof_md5);
  if (format < 2) return;
  file.number(checkpoint.purpose.proof_power, 0, most_proof_power);
  file.text(checkpoint.purpose.proof_number);
  file.number(checkpoint.purpose.is_double_check, 0, 1);
  file.text(checkpoint.purpose.aid);
}

}  // namespace

State::State(std::int64_t iteration, mpz_class residue)
    : iteration_(iteration), residue_(std::move(residue)), seal_(seal_of(residue_)) {}

void State::require_intact() const {
  if (seal_of(residue_) == seal_) return;
  fail(ErrorKind::device,
       "the residue of iteration {} changed in the computer's memory; test that memory, and resume from the "
       "checkpoint",
       iteration_);
}

std::string encode_checkpoint(const Checkpoint& checkpoint) {
  const Modulus modulus(checkpoint.exponent);
  const Chain& chain = checkpoint.chain;
  Writer file(checkpoint_magic, checkpoint_format);
  transfer_header(file, checkpoint, checkpoint_format);
  file.number(chain.verified.iteration());
  file.number(chain.latest().iteration());
  file.residue(chain.verified.residue(), modulus);
  if (chain.pending) file.residue(chain.pending->residue(), modulus);
  if (chain.pending && checkpoint.test != Test::lucas_lehmer) {
    file.number(chain.block);
    file.residue(chain.product, modulus);
  }
  return file.finish();
}

std::optional<Checkpoint> decode_checkpoint(std::string_view bytes, std::string_view name) {
  Reader file(bytes, checkpoint_magic);
  const std::int64_t format = file.next(1, std::numeric_limits<std::int64_t>::max());
  if (format > checkpoint_format) {
    reject("{}: the checkpoint has format {}, and this version reads up to {}; use a later faltung", name,
           format, checkpoint_format);
  }
  Checkpoint checkpoint;
  transfer_header(file, checkpoint, format);
  const Modulus modulus(checkpoint.exponent);
  Chain& chain = checkpoint.chain;
  const std::int64_t verified = file.next(0, most_count);
  const std::int64_t latest = file.next(verified, most_count);
  chain.verified = State(verified, file.residue(modulus));
  if (latest > verified) chain.pending = State(latest, file.residue(modulus));
  if (chain.pending && checkpoint.test != Test::lucas_lehmer) {
    chain.block = file.next(1, longest_block);
    chain.product = file.residue(modulus);
  }
  if (!file.is_whole()) return std::nullopt;
  return checkpoint;
}

std::string encode_residue(std::int64_t exponent, std::int64_t iteration, const mpz_class& residue) {
  Writer file(residue_magic, residue_format);
  file.number(exponent);
  file.number(iteration);
  file.residue(residue, Modulus(exponent));
  return file.finish();
}

std::int64_t residue_file_bytes(std::int64_t exponent) {
  constexpr std::int64_t numbers = 3;
  return std::ssize(residue_magic) + 8 * numbers + Modulus(exponent).bytes() + checksum_bytes;
}

std::optional<mpz_class> decode_residue(std::string_view bytes, std::int64_t exponent,
                                        std::int64_t iteration) {
  Reader file(bytes, residue_magic);
  for (const std::int64_t expected : {residue_format, exponent, iteration}) file.next(expected, expected);
  mpz_class residue = file.residue(Modulus(exponent));
  if (!file.is_whole()) return std::nullopt;
  return residue;
}

}  // namespace faltung::mersenne
