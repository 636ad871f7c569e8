#pragma once

#include "mersenne/engine.hpp"

namespace faltung::mersenne {

extern const Solver gmp_solver;
extern const Solver cpu_m31_m61_solver;
extern const Solver cpu_m61_solver;
extern const Solver gpu_direct_solver;
extern const Solver gpu_m31_m61_solver;
extern const Solver gpu_m61_solver;
extern const Solver gpu_float64_m31_solver;

}  // namespace faltung::mersenne
