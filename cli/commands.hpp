#pragma once

/// One subcommand a file. Each adds its options and a callback, which reports failure by throwing `Error`.

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's own name.
class App;
}

namespace faltung::cli {

void add_bench_command(CLI::App& program);
void add_compare_command(CLI::App& program);
void add_convert_command(CLI::App& program);
void add_convolve_command(CLI::App& program);
void add_deconvolve_command(CLI::App& program);
void add_devices_command(CLI::App& program);
void add_exact_command(CLI::App& program);
void add_fft_command(CLI::App& program);
void add_info_command(CLI::App& program);
void add_mersenne_command(CLI::App& program);
void add_multiply_command(CLI::App& program);
void add_tune_command(CLI::App& program);

}  // namespace faltung::cli
