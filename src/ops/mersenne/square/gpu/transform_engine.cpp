// A squaring is three passes. `spread` adds the carries to a tile's words, weights them and transforms the
// columns. `rows` finishes the transform, squares and starts back. `gather` finishes the inverse, removes the
// weights and leaves each point's carry beside it, for the next `spread`, so no group waits for another.
// Where groups may wait, `relay` stands for a `gather` and the next `spread`.

#include "ops/mersenne/square/gpu/transform_engine.hpp"

#include <functional>
#include <map>

#include "core/arithmetic.hpp"
#include "ops/mersenne/square/digits.hpp"
#include "ops/mersenne/square/gpu/programs.hpp"
#include "ops/mersenne/square/gpu/tables.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::mersenne::gpu {
namespace {

/// What `rows` does with the spectrum.
enum class Operation : std::int32_t { square, hold, multiply };

struct Decrement {
  std::array<std::int64_t, 2> amounts{};
  std::int64_t point = -1;
};

/// kernels/mersenne/parts/words.cl mirrors this.
struct Words {
  std::int32_t count;
  std::int32_t short_bits;
  std::int32_t long_count;
};

/// A stage between rows and their pieces.
struct Cut {
  std::unique_ptr<Kernel> forward;
  std::unique_ptr<Kernel> inverse;
  std::int64_t groups = 0;
  std::int32_t done_bits = 0;
};

class TransformEngine final : public Engine {
 public:
  TransformEngine(std::int64_t exponent, Field field, const Split& split, const Programs& programs,
                  const Accelerator& device)
      : device_(device),
        exponent_(exponent),
        field_(field),
        split_(split),
        words_{static_cast<std::int32_t>(split.length()),
               static_cast<std::int32_t>(exponent / split.length()),
               static_cast<std::int32_t>(exponent % split.length())},
        spread_(device.make_kernel(programs.spread)),
        rows_(device.make_kernel(programs.rows)),
        gather_(device.make_kernel(programs.gather)),
        reorder_(device.make_kernel(programs.reorder)),
        reorder_groups_(split.length() / 2 / programs.reorder.threads),
        tables_(make_tables(exponent, field, split, device)),
        spectrum_(allocate_spectrum()),
        alarm_(device.make_buffer(std::vector<std::uint32_t>{0})) {
    int done_bits = 0;
    for (const int levels : split.cutting_stages()) {
      const auto& [forward, inverse] = programs.cuts[cuts_.size()];
      cuts_.push_back({device.make_kernel(forward), device.make_kernel(inverse),
                       (split.spectrum_points() >> levels) / forward.threads, done_bits});
      done_bits += levels;
    }
    if (!programs.relay) return;
    relay_ = device.make_kernel(*programs.relay);
    relayed_ =
        device.make_buffer(std::vector<std::int64_t>((split.tiles() + 1) * split.odd << split.height_bits));
  }

  void set(Register target, const mpz_class& value) override {
    const std::vector<std::int64_t> digits = balanced_digits(value, exponent_, split_.length());
    const Buffer& state = state_of(target);
    device_.upload(digits.data(), spectrum_.wide.address, digit_bytes(), {});
    synchronize();
    reorder(state, false);
  }

  mpz_class get(Register source) override {
    reorder(state_of(source), true);
    host_digits_.resize(split_.length());
    device_.download(spectrum_.wide.address, host_digits_.data(), digit_bytes(), {});
    synchronize();
    return residue_of_digits(host_digits_, exponent_);
  }

  void copy(Register target, Register source) override {
    if (target != source) device_.copy(state_of(source).address, state_of(target).address, state_bytes(), {});
  }

  void square(Register target, std::int64_t times) override {
    repeat(state_of(target), Operation::square, times, [] { return Decrement(); });
  }

  void square_minus_two(Register target, std::int64_t times, std::int64_t shift) override {
    repeat(state_of(target), Operation::square, times, [&] {
      shift = 2 * shift % exponent_;
      const std::int64_t bit = (shift + 1) % exponent_;
      const std::int64_t word = bit * split_.length() / exponent_;
      Decrement decrement{{}, split_.stored_point(word / 2)};
      decrement.amounts.at(word % 2) = power_of_two(bit - ceil_div(word * exponent_, split_.length()));
      return decrement;
    });
  }

  void multiply(Register target, Register factor) override {
    if (!held_.wide.owner) held_ = allocate_spectrum();
    spread(state_of(factor));
    run_rows(Operation::hold);
    repeat(state_of(target), Operation::multiply, 1, [] { return Decrement(); });
  }

  void synchronize() override { device_.synchronize({}); }

  bool take_alarm() override {
    constexpr std::uint32_t none = 0;
    if (field_ != Field::float64_m31) return false;
    std::uint32_t is_raised = 0;
    device_.download(alarm_.address, &is_raised, sizeof is_raised, {});
    device_.upload(&none, alarm_.address, sizeof none, {});
    synchronize();
    return is_raised != 0;
  }

  [[nodiscard]] std::int64_t traffic_bytes() const override {
    return 2 * (relay_ ? relayed_.bytes : state_bytes()) + 4 * (1 + std::ssize(cuts_)) * spectrum_.bytes() +
           tables_.bytes();
  }

  [[nodiscard]] std::int64_t memory_bytes() const override {
    return std::ssize(states_) * state_bytes() + spectrum_.bytes() + held_.bytes() + relayed_.bytes +
           tables_.bytes();
  }

 private:
  [[nodiscard]] std::int64_t state_bytes() const { return split_.length() / 2 * stored_point_bytes; }
  [[nodiscard]] std::int64_t digit_bytes() const {
    return split_.length() * std::int64_t{sizeof(std::int64_t)};
  }

  const Buffer& state_of(Register index) {
    if (!states_.contains(index)) states_.emplace(index, device_.allocate(state_bytes()));
    return states_.at(index);
  }

  [[nodiscard]] Buffers allocate_spectrum() const {
    const std::int64_t points = split_.spectrum_points();
    return {device_.allocate(wide_point_bytes * points),
            has_narrow(field_) ? device_.allocate(narrow_point_bytes * points) : Buffer()};
  }

  /// The spectrum's memory is free between steps, and holds the digits.
  void reorder(const Buffer& state, bool is_outward) {
    const std::array<std::int32_t, 4> split{static_cast<std::int32_t>(split_.odd), split_.height_bits,
                                            split_.row_bits, split_.column_bits};
    reorder_->launch(reorder_groups_,
                     {state, spectrum_.wide, split, words_, static_cast<std::int32_t>(is_outward)}, {});
  }

  void spread(const Buffer& state) {
    spread_->launch(split_.tiles(),
                    {state, spectrum_.wide, spectrum_.narrow, tables_.column_roots.wide,
                     tables_.column_roots.narrow, tables_.weights, tables_.forward, words_},
                    {});
  }

  void run_rows(Operation operation) {
    const Buffers& roots = tables_.row_roots;
    const auto run_cut = [&](const Cut& cut, Kernel& kernel) {
      kernel.launch(cut.groups,
                    {spectrum_.wide, spectrum_.narrow, roots.wide, roots.narrow,
                     static_cast<std::int32_t>(split_.odd), split_.row_bits, cut.done_bits},
                    {});
    };
    for (const Cut& cut : cuts_) run_cut(cut, *cut.forward);
    rows_->launch(
        split_.spectrum_points() >> split_.piece_bits,
        {spectrum_.wide, spectrum_.narrow, roots.wide, roots.narrow, held_.wide, held_.narrow, operation},
        {});
    if (operation == Operation::hold) return;
    for (auto cut = cuts_.rbegin(); cut != cuts_.rend(); ++cut) run_cut(*cut, *cut->inverse);
  }

  void gather(const Buffer& state, const Decrement& decrement) {
    gather_->launch(
        split_.tiles(),
        {state, spectrum_.wide, spectrum_.narrow, tables_.column_roots.wide, tables_.column_roots.narrow,
         tables_.weights, tables_.inverse, words_, decrement, alarm_},
        {});
  }

  void relay(const Decrement& decrement) {
    relay_->launch(
        split_.tiles() + 1,
        {spectrum_.wide, spectrum_.narrow, tables_.column_roots.wide, tables_.column_roots.narrow,
         tables_.weights, tables_.inverse, tables_.forward, words_, decrement, alarm_, relayed_, 1 - parity_},
        {});
    parity_ = 1 - parity_;
  }

  void repeat(const Buffer& state, Operation operation, std::int64_t times,
              const std::function<Decrement()>& next_decrement) {
    for (std::int64_t step = 0; step < times; ++step) {
      if (step == 0 || !relay_) spread(state);
      run_rows(operation);
      if (step == times - 1 || !relay_) {
        gather(state, next_decrement());
      } else {
        relay(next_decrement());
      }
    }
  }

  const Accelerator& device_;
  std::int64_t exponent_;
  Field field_;
  Split split_;
  Words words_;
  std::unique_ptr<Kernel> spread_;
  std::unique_ptr<Kernel> rows_;
  std::unique_ptr<Kernel> gather_;
  std::unique_ptr<Kernel> relay_;
  std::unique_ptr<Kernel> reorder_;
  std::int64_t reorder_groups_;
  std::vector<Cut> cuts_;
  Tables tables_;
  Buffers spectrum_;
  Buffers held_;
  Buffer alarm_;
  Buffer relayed_;
  std::int32_t parity_ = 0;
  std::map<Register, Buffer> states_;
  std::vector<std::int64_t> host_digits_;
};

}  // namespace

std::unique_ptr<Engine> make_transform_engine(const Problem& problem, Field field,
                                              const Parameters& parameters, const Accelerator& device) {
  const Programs programs = programs_of(problem, field, parameters, device);
  // Each takes seconds to compile, and stays cached.
  const std::array long_ones{programs.rows, programs.spread, programs.relay.value_or(programs.reorder),
                             programs.gather};
  parallel_for(std::ssize(long_ones), num_threads(),
               [&](std::int64_t index, int) { std::ignore = device.make_kernel(long_ones.at(index)); });
  return std::make_unique<TransformEngine>(problem.exponent, field, Split::of(parameters), programs, device);
}

}  // namespace faltung::mersenne::gpu
