#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>

#include "faltung/array.hpp"
#include "faltung/device.hpp"
#include "faltung/effort.hpp"

namespace faltung {

/// What a plan of any operation says of itself. Plans can be moved, but not copied.
class Plan {
 public:
  [[nodiscard]] const Shape& output_shape() const;
  [[nodiscard]] ElementType output_type() const;
  [[nodiscard]] std::string method() const;
  [[nodiscard]] std::string device() const;

  /// The working memory that the plan holds on its device, without copies of host arrays. For work in tiles,
  /// all that counts against `memory_limit`.
  [[nodiscard]] std::int64_t scratch_bytes() const;

  /// The problem, the candidates with their estimated or measured times, and the choice, for people to read.
  [[nodiscard]] std::string explain() const;

  /// One line: the method, its parameters and the device.
  [[nodiscard]] std::string summary() const;

  class State;  ///< Defined only inside the library.

 protected:
  explicit Plan(std::unique_ptr<State> state);
  Plan(Plan&&) noexcept;
  Plan& operator=(Plan&&) noexcept;
  ~Plan();

  std::unique_ptr<State> state_;
};

/// Prints the plan's summary.
std::ostream& operator<<(std::ostream& stream, const Plan& plan);

}  // namespace faltung
