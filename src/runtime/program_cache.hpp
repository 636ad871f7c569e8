#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "runtime/program_source.hpp"

namespace faltung {

class Accelerator;
class Program;

/// One device's programs, in memory and on disk. Different programs compile side by side; threads that want
/// the same one wait for a single compile. A damaged or read-only disk cache costs only time.
class ProgramCache {
 public:
  [[nodiscard]] std::shared_ptr<Program> get(const Accelerator& device, const ProgramSource& source);
  void clear() { slots_.clear(); }

 private:
  struct Slot {
    std::mutex mutex;
    std::shared_ptr<Program> program;
  };

  std::mutex mutex_;
  std::map<ProgramSource, Slot> slots_;
};

}  // namespace faltung
