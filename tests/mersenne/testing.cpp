#include "testing.hpp"

#include <algorithm>
#include <fstream>

#include "runtime/cache_folder.hpp"

namespace faltung::mersenne {
namespace {

class FaultyEngine final : public Engine {
 public:
  FaultyEngine(std::unique_ptr<Engine> inner, const Problem& problem, Faults& faults)
      : inner_(std::move(inner)), problem_(problem), faults_(faults) {}

  void set(Register target, const mpz_class& value) override {
    ++faults_.transfers;
    inner_->set(target, value);
    wrote(target);
  }
  mpz_class get(Register source) override {
    ++faults_.transfers;
    if (faults_.constant) return *faults_.constant;
    return strikes() ? flipped(source) : inner_->get(source);
  }
  void copy(Register target, Register source) override {
    inner_->copy(target, source);
    wrote(target);
  }
  void square(Register target, std::int64_t times) override {
    faults_.squarings += times;
    if (!faults_.skips_squarings) inner_->square(target, times);
    wrote(target);
  }
  void square_minus_two(Register target, std::int64_t times, std::int64_t shift) override {
    faults_.squarings += times;
    inner_->square_minus_two(target, times, shift);
    wrote(target);
  }
  void multiply(Register target, Register factor) override {
    ++faults_.products;
    inner_->multiply(target, factor);
    wrote(target);
  }
  void synchronize() override { inner_->synchronize(); }
  bool take_alarm() override { return faults_.alarms-- > 0; }
  [[nodiscard]] std::int64_t traffic_bytes() const override { return inner_->traffic_bytes(); }
  [[nodiscard]] std::int64_t memory_bytes() const override { return inner_->memory_bytes(); }

 private:
  bool strikes() {
    const std::int64_t call = faults_.calls++;
    return faults_.strikes && faults_.strikes(call, problem_);
  }
  mpz_class flipped(Register source) {
    mpz_class value = inner_->get(source);
    mpz_combit(value.get_mpz_t(), 7 * faults_.calls % problem_.exponent);
    return value;
  }
  void wrote(Register target) {
    faults_.registers = std::max(faults_.registers, target + 1);
    if (strikes()) inner_->set(target, flipped(target));
  }

  std::unique_ptr<Engine> inner_;
  Problem problem_;
  Faults& faults_;
};

}  // namespace

mpz_class mersenne_number(std::int64_t exponent) { return (mpz_class(1) << exponent) - 1; }

mpz_class squared(mpz_class value, std::int64_t times, std::int64_t exponent, int subtrahend) {
  const mpz_class modulus = mersenne_number(exponent);
  for (std::int64_t done = 0; done < times; ++done) value = (value * value + modulus - subtrahend) % modulus;
  return value % modulus;
}

std::uint64_t low_bits(const mpz_class& value) { return value.get_ui(); }

std::string little_endian(const mpz_class& value, std::int64_t exponent) {
  std::string bytes((exponent + 7) / 8, '\0');
  mpz_export(bytes.data(), nullptr, -1, 1, 0, 0, value.get_mpz_t());
  return bytes;
}

std::string contents_of(const std::filesystem::path& file) { return read_file_or_nothing(file); }

void write_file(const std::filesystem::path& file, std::string_view contents) {
  create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << contents;
}

void flip_middle_bit(const std::filesystem::path& file) {
  std::string bytes = contents_of(file);
  bytes.at(bytes.size() / 2) ^= 1;
  write_file(file, bytes);
}

Setting Faults::setting(std::int64_t check_iterations) {
  const auto wrap = [this](std::unique_ptr<Engine> inner, const Problem& problem) {
    engines.push_back(problem);
    return std::make_unique<FaultyEngine>(std::move(inner), problem, *this);
  };
  return {nullptr, wrap, check_iterations};
}

MersenneFixture::MersenneFixture() {
  options.device = "cpu";
  options.shift = 1;
  options.on_notice = [this](std::string_view line) { notices.emplace_back(line); };
}

Options MersenneFixture::stored(std::optional<std::int64_t> iterations) const {
  Options result = options;
  result.folder = folder;
  result.iterations = iterations;
  return result;
}

Options MersenneFixture::stopping_at(std::int64_t iteration, Stage stage) const {
  Options result = stored();
  result.on_progress = [=](const Progress& now) { return now.stage != stage || now.iteration < iteration; };
  return result;
}

testing::AssertionResult MersenneFixture::noticed(std::string_view words) const {
  for (const std::string& line : notices) {
    if (line.find(words) != std::string::npos) return testing::AssertionSuccess() << line;
  }
  return testing::AssertionFailure() << "no '" << words << "' in " << testing::PrintToString(notices);
}

std::vector<std::string> MersenneFixture::files() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder))
    names.push_back(entry.path().filename());
  std::erase(names, "faltung.lock");
  std::ranges::sort(names);
  return names;
}

}  // namespace faltung::mersenne
