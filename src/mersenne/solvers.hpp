#pragma once

#include "mersenne/engine.hpp"

namespace faltung::mersenne {

extern const Solver gmp_solver;

}  // namespace faltung::mersenne
