#pragma once

#include <functional>
#include <set>

#include "ops/mersenne/prove/session.hpp"

namespace faltung::mersenne {

/// Residues to hand out on the way. One is right once the chain is verified past it, and after a rollback it
/// comes again.
struct Taps {
  std::set<std::int64_t> iterations = {};
  std::function<void(State)> take = {};
};

/// Squares until the chain is verified at `end`, which it is not past. It takes three registers.
void square_verified(Session& session, Chain& chain, std::int64_t end, const Taps& taps = {});

}  // namespace faltung::mersenne
