#include "convolve/solver.hpp"

namespace faltung {
namespace {

std::optional<std::string> objection(const Problem&, const Device&) { return "the CPU has no transform yet"; }

}  // namespace

const Solver cpu_fft_solver{"fft", objection, nullptr, nullptr};

}  // namespace faltung
