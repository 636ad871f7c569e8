#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/program_source.hpp"

namespace faltung::cuda {

/// NVIDIA's run-time compiler. It needs no GPU.
class Nvrtc {
 public:
  /// Loads the NVRTC of the first of these major versions that is installed, or throws with the reason.
  explicit Nvrtc(const std::vector<int>& toolkits);

  struct Output {
    std::string binary;
    std::string log;  ///< Holds the registers and spills of the kernel.
  };

  /// Besides the architecture.
  static constexpr std::array options{"-std=c++17", "--ptxas-options=-v"};

  /// False if the architecture is older than any that this compiler knows.
  [[nodiscard]] bool supports(int architecture) const;
  void require_support(int architecture) const;

  /// `architecture` is 90 for sm_90. A card newer than the compiler gets PTX, which its driver compiles.
  [[nodiscard]] Output compile(const ProgramSource& source, int architecture) const;

  [[nodiscard]] const std::string& version() const { return version_; }

 private:
  using SizeFunction = int(void*, std::size_t*);
  using TextFunction = int(void*, char*);
  struct Getter {
    SizeFunction* size = nullptr;
    TextFunction* text = nullptr;
  };

  void check(int status, std::string_view action) const;
  [[nodiscard]] std::string get(const Getter& getter, void* program) const;

  int (*create_)(void**, const char*, const char*, int, const char* const*, const char* const*) = nullptr;
  int (*compile_)(void*, int, const char* const*) = nullptr;
  int (*destroy_)(void**) = nullptr;
  const char* (*describe_)(int) = nullptr;
  Getter log_, cubin_, ptx_;
  std::string version_;
  std::vector<int> architectures_;  ///< Ascending.
};

}  // namespace faltung::cuda
