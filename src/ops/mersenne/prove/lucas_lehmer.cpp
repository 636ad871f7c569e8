// The Jacobi symbol of s_n - 2 is -1 from n = 1 on. An error changes it half of the time, and from the next
// iteration on it stays as it is. So a state is judged by its successor, which the host works out: then no
// state can pass whose error shows only later.
//
// The last step is the host's too. A device has to come up with a square root of 2 to claim a prime, which
// one that returns zeros cannot.

#include <algorithm>

#include "core/headroom.hpp"
#include "ops/mersenne/prove/detached.hpp"
#include "ops/mersenne/prove/session.hpp"

namespace faltung::mersenne {
namespace {

/// s^2 - `subtrahend`.
mpz_class square_minus(const mpz_class& value, int subtrahend, const Modulus& modulus) {
  mpz_class result = value * value + 2 * modulus.value() - subtrahend;
  modulus.reduce(result);
  return result;
}

/// Where cleared memory leads: 0, then -2, then 2 for good.
bool is_stuck(const mpz_class& value, const Modulus& modulus) {
  return value == 0 || value == 2 || value + 2 == modulus.value();
}

bool passes_jacobi(const mpz_class& value, const Modulus& modulus) {
  // The symbol is 0 only beside a factor of the modulus.
  return !is_stuck(value, modulus) &&
         mpz_jacobi(square_minus(value, 4, modulus).get_mpz_t(), modulus.value().get_mpz_t()) != 1;
}

struct JacobiCheck {
  std::shared_ptr<const State> state;
  DetachedCheck verdict;
};

JacobiCheck start_jacobi(State state, std::int64_t shift, Modulus modulus) {
  const auto shared = std::make_shared<const State>(std::move(state));
  return {shared, DetachedCheck(std::packaged_task<bool()>([shared, shift, modulus] {
            require_headroom(3 * modulus.exponent());  // This thread has just taken its stack and heap.
            return passes_jacobi(modulus.rotated(shared->residue(), -shift), modulus);
          }))};
}

class LucasLehmer {
 public:
  explicit LucasLehmer(Session& session)
      : session_(session), chain_(session.record.chain), iteration_(chain_.latest().iteration()) {}

  void run_checked(std::int64_t end) {
    try {
      while (chain_.verified.iteration() < end) {
        while (iteration_ < end) {
          if (advance(end)) save();
          tend_check();
        }
        save();
        if (is_stuck(session_.unshifted(chain_.latest()), session_.modulus) || has_alarm()) {
          roll_back(end);
        } else {
          start_check();
          judge();
        }
      }
    } catch (const Stopped&) {
      save();
      session_.store.flush();
      throw;
    }
  }

  /// Past the test's end, where the symbol says nothing.
  void run_unchecked(std::int64_t end) {
    while (iteration_ < end) advance(end);
    save();
  }

 private:
  [[nodiscard]] std::int64_t shift() const {
    return session_.modulus.shift_after(session_.record.shift, iteration_);
  }
  [[nodiscard]] bool has_alarm() { return is_loaded_ && session_.machine.engine().take_alarm(); }

  bool advance(std::int64_t end) {
    Engine& engine = session_.machine.engine();
    if (!is_loaded_) engine.set(running, chain_.latest().residue());
    is_loaded_ = true;
    const std::int64_t steps = std::min(end, session_.next_pause(iteration_)) - iteration_;
    engine.square_minus_two(running, steps, shift());
    iteration_ += steps;
    return session_.arrive(iteration_, steps);
  }

  void read_back() {
    if (iteration_ > chain_.latest().iteration())
      chain_.pending = State(iteration_, session_.machine.engine().get(running));
  }

  void save() {
    read_back();
    session_.save();
  }

  void start_check() {
    read_back();
    check_ = start_jacobi(chain_.latest(), shift(), session_.modulus);
    since_check_.restart();
  }

  void tend_check() {
    if (check_ && check_->verdict.has_ended()) {
      // Checks take at most a tenth of a core.
      check_seconds_ =
          std::max(std::min(session_.options.checkpoint_seconds, 600.0), 10 * since_check_.seconds());
      judge();
    } else if (!check_ && since_check_.seconds() >= check_seconds_ &&
               iteration_ > chain_.verified.iteration()) {
      has_alarm() ? roll_back(iteration_) : start_check();
    }
  }

  void judge() {
    const std::int64_t iteration = check_->state->iteration();
    if (!check_->verdict.await_verdict(session_.monitor)) return roll_back(iteration);
    chain_.verified = *check_->state;
    if (chain_.latest().iteration() <= iteration) chain_.pending.reset();
    check_.reset();
    session_.count_pass();
  }

  void roll_back(std::int64_t failed_iteration) {
    check_.reset();
    is_loaded_ = false;
    iteration_ = chain_.verified.iteration();
    session_.roll_back(chain_, "Jacobi", failed_iteration);
  }

  Session& session_;
  Chain& chain_;
  std::int64_t iteration_;
  bool is_loaded_ = false;
  std::optional<JacobiCheck> check_;
  Stopwatch since_check_;
  /// The first comes early, to show up a device that is broken outright.
  double check_seconds_ = std::min(session_.options.checkpoint_seconds, 30.0);
};

Result run(Session& session) {
  const std::int64_t exponent = session.record.exponent;
  const std::int64_t last_on_device = std::max<std::int64_t>(exponent - 3, 0);
  const std::optional<std::int64_t> limit = session.options.iterations;
  session.resume(4, limit.value_or(last_on_device));
  LucasLehmer test(session);
  if (limit) {
    test.run_checked(std::min(*limit, last_on_device));
    if (*limit > last_on_device) {
      session.store.close();
      test.run_unchecked(*limit);
    }
    return session.result();
  }
  session.monitor.progress().total = exponent - 2;
  test.run_checked(last_on_device);
  if (session.record.ending.timestamp == 0) session.finish();
  Result result = session.result();
  // The test does not apply to M2, which is prime.
  const mpz_class last =
      exponent == 2 ? 0 : square_minus(session.unshifted(session.record.chain.verified), 2, session.modulus);
  result.iteration = exponent - 2;
  result.is_prime = last == 0;
  result.res64 = res64_of(last);
  return result;
}

}  // namespace

Result run_lucas_lehmer(std::int64_t exponent, const Options& options, const Setting& setting) {
  Session session(Test::lucas_lehmer, exponent, Safety::guaranteed, options, setting);
  return until_stopped([&] { return run(session); });
}

Result lucas_lehmer(std::int64_t exponent, const Options& options) {
  return run_lucas_lehmer(exponent, options, {});
}

}  // namespace faltung::mersenne
