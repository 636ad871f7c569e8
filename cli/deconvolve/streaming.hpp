#pragma once

#include "deconvolve/task.hpp"
#include "files/operation.hpp"
#include "files/passing.hpp"
#include "ops/deconvolve/streamed_plan.hpp"

namespace faltung::cli {

/// Restores the job's image without holding it. `write` gets boxes that follow each other in C order, with
/// any alpha as it was.
void run_streamed(deconvolution::StreamedPlan& plan, const Task& task, const Job& job, const ReadBox& read,
                  const WriteBox& write);

}  // namespace faltung::cli
