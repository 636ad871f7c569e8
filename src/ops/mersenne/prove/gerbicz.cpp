// From a verified x_0, let d be the product of x_0, x_L, ..., x_((t-1)L). Then d x_(tL) = x_0 d^(2^L),
// whatever x_0 is. So the chain is cut into segments, each with a block length L that suits it. A segment of
// n steps costs n / L products and L squarings more, which is least near L = sqrt(2 n).
//
// A residue that the host reads is written back, and the chain goes on from that copy. So the check covers
// the very bits that are kept, and the transfers with them.

#include "ops/mersenne/prove/gerbicz.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/arithmetic.hpp"

namespace faltung::mersenne {
namespace {

constexpr Register product = 1;
constexpr Register power = 2;

std::int64_t block_for(std::int64_t steps) {
  const double best = std::min(std::sqrt(2.0 * static_cast<double>(steps)), double{longest_block});
  // Evened out, so that the last block ends soon after the segment.
  return ceil_div(steps, ceil_div(steps, static_cast<std::int64_t>(best)));
}

class Gerbicz {
 public:
  Gerbicz(Session& session, Chain& chain, const Taps& taps)
      : session_(session), machine_(session.machine), chain_(chain), taps_(taps) {}

  void run_to(std::int64_t end) {
    try {
      while (chain_.verified.iteration() < end) run_segment(end);
    } catch (const Stopped&) {
      save();
      session_.store.flush();
      throw;
    }
  }

 private:
  void run_segment(std::int64_t end) {
    load();
    const std::int64_t stop = plan_segment(end);
    while (iteration_ < stop) {
      if (advance(stop)) save();
    }
    const bool has_passed = check();
    is_loaded_ = false;
    if (!has_passed) return session_.roll_back(chain_, "Gerbicz", stop);
    chain_.verified = *std::exchange(chain_.pending, std::nullopt);
    has_passed_once_ = true;
    session_.count_pass();
    session_.save();
  }

  void load() {
    Engine& engine = machine_.engine();
    engine.set(running, chain_.latest().residue());
    if (chain_.pending) engine.set(product, chain_.product);
    iteration_ = chain_.latest().iteration();
    is_loaded_ = true;
  }

  /// Sets the block length, and returns where the segment ends.
  std::int64_t plan_segment(std::int64_t end) {
    const std::int64_t start = chain_.verified.iteration();
    if (chain_.pending) return std::clamp(start + chain_.block * chain_.block / 2, iteration_, end);
    const std::int64_t left = end - start;
    const std::int64_t steps = ceil_div(left, ceil_div(left, longest_segment(left)));
    chain_.block = block_for(steps);
    return start + steps;
  }

  [[nodiscard]] std::int64_t longest_segment(std::int64_t left) const {
    if (session_.setting.check_iterations > 0) return session_.setting.check_iterations;
    constexpr double seconds = 600;
    constexpr double least_steps = 100'000;  // The check of so many costs under 1%.
    const auto steps =
        static_cast<std::int64_t>(std::max(seconds / machine_.seconds_per_step(), least_steps));
    // A long run's first check comes early, to show up a device that is broken outright.
    return has_passed_once_ || left <= steps ? steps : steps / 16;
  }

  /// Returns whether it is time to save.
  bool advance(std::int64_t stop) {
    Engine& engine = machine_.engine();
    const std::int64_t done = iteration_ - chain_.verified.iteration();
    if (done % chain_.block == 0)
      done == 0 ? engine.copy(product, running) : engine.multiply(product, running);
    const auto tap = taps_.iterations.upper_bound(iteration_);
    const bool has_tap = tap != taps_.iterations.end();
    const std::int64_t next = std::min({stop, iteration_ + chain_.block - done % chain_.block,
                                        has_tap ? *tap : stop, session_.next_pause(iteration_)});
    const std::int64_t steps = next - std::exchange(iteration_, next);
    engine.square(running, steps);
    if (has_tap && next == *tap) taps_.take(read_and_write_back());
    return session_.arrive(next, steps);
  }

  State read_and_write_back() {
    State state(iteration_, machine_.engine().get(running));
    machine_.engine().set(running, state.residue());
    return state;
  }

  /// It keeps `product` and the pending state, so it can be stopped and done again.
  bool check() {
    Engine& engine = machine_.engine();
    chain_.pending = read_and_write_back();
    machine_.square(running, floor_mod(chain_.verified.iteration() - iteration_, chain_.block));
    engine.multiply(running, product);
    const mpz_class left = engine.get(running);

    // A device that skips every squaring, or always returns one value, would satisfy the plain equation.
    // So the first squaring is a product, and both sides are doubled, one on the device and one here.
    engine.copy(power, product);
    engine.multiply(power, product);
    machine_.square(power, chain_.block - 1);
    engine.set(running, session_.modulus.rotated(chain_.verified.residue(), 1));
    engine.multiply(power, running);
    const mpz_class doubled_left = session_.modulus.rotated(left, 1);
    const bool agrees = engine.get(power) == doubled_left;
    return !engine.take_alarm() && agrees && left != 0;
  }

  void save() {
    if (is_loaded_ && iteration_ > chain_.verified.iteration()) {
      Engine& engine = machine_.engine();
      if (iteration_ > chain_.latest().iteration()) chain_.pending = State(iteration_, engine.get(running));
      chain_.product = engine.get(product);
    }
    session_.save();
  }

  Session& session_;
  Machine& machine_;
  Chain& chain_;
  const Taps& taps_;
  std::int64_t iteration_ = 0;
  bool is_loaded_ = false;
  bool has_passed_once_ = false;
};

}  // namespace

void square_verified(Session& session, Chain& chain, std::int64_t end, const Taps& taps) {
  Gerbicz(session, chain, taps).run_to(end);
}

}  // namespace faltung::mersenne
