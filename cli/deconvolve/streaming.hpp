#pragma once

#include "deconvolve/task.hpp"
#include "files/operation.hpp"
#include "files/passing.hpp"
#include "ops/deconvolve/streamed_plan.hpp"

namespace faltung::cli {

/// What the plan reads its windows with. Each tile would decode a TIFF's strips anew, which are often whole
/// planes, so tiles read a plain copy of it.
[[nodiscard]] ReadBox reader_for(const deconvolution::StreamedPlan& plan, const Task& task, const Job& job,
                                 const ReadBox& read);

/// Restores the job's image without holding it. `write` gets boxes that follow each other in C order, with
/// any alpha as it was.
void run_streamed(deconvolution::StreamedPlan& plan, const Task& task, const Job& job, const ReadBox& read,
                  const WriteBox& write);

}  // namespace faltung::cli
