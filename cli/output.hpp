#pragma once

#include "io/image_file.hpp"

namespace faltung::cli {

/// An image being written whose temporary file Ctrl-C, `kill` or a closed terminal removes as well. There is
/// one at a time.
class Output {
 public:
  Output(const std::filesystem::path& path, const io::ImageHeader& header);

  void write(const ConstView& box) { writer_.write(box); }
  void commit() { writer_.commit(); }

 private:
  /// Holds signals back until the temporary file has a name, and then lets them remove it.
  class SignalGuard {
   public:
    SignalGuard();
    SignalGuard(const SignalGuard&) = delete;
    SignalGuard& operator=(const SignalGuard&) = delete;
    ~SignalGuard();
  };

  SignalGuard guard_;
  io::ImageWriter writer_;
};

}  // namespace faltung::cli
