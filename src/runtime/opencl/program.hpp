#pragma once

#include "runtime/opencl/opencl_device.hpp"

namespace faltung::opencl {

[[nodiscard]] std::string build_options(const Device& device, const ProgramSource& source);

/// The programs and their kernels must not launch once `device` has gone.
[[nodiscard]] Compiled compile_program(const OpenclDevice& device, const ProgramSource& source);
[[nodiscard]] std::shared_ptr<Program> load_program(const OpenclDevice& device, const ProgramSource& source,
                                                    const std::string& binary);

}  // namespace faltung::opencl
