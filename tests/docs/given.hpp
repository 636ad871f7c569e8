#pragma once

// What the manual's C++ fragments take as the reader's own.

#define CL_TARGET_OPENCL_VERSION 120
#include <gmp.h>

#include <faltung/faltung.hpp>
#include <faltung/opencl.hpp>
#include <vector>

extern faltung::ConstView image, kernel, a, b;
extern faltung::View out;
extern faltung::Stream stream;
extern bool stop_requested;
extern mpz_t x, y;
extern const std::uint8_t *predicted, *actual;
extern const float* probabilities;
extern cl_mem buffer;
extern cl_command_queue queue;
extern std::vector<cl_event> wait_list;
