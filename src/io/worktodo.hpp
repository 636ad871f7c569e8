#pragma once

/// The work file of the Great Internet Mersenne Prime Search.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "faltung/mersenne.hpp"

namespace faltung::io {

/// What a line asks for. Two spellings of one line give equal assignments.
struct Assignment {
  mersenne::Test test = mersenne::Test::lucas_lehmer;
  std::int64_t exponent = 0;
  std::vector<std::string> known_factors = {};
  std::int64_t squarings = 0;
  /// 32 upper-case hex digits, or empty.
  std::string aid = {};

  bool operator==(const Assignment&) const = default;
};

struct WorkLine {
  std::int64_t number = 0;
  /// Within the file's text, with the line end.
  std::string_view bytes;
  /// Without it, `remark` says why not.
  std::optional<Assignment> assignment = {};
  std::string remark = {};
  /// Otherwise a line without an assignment is work for another program.
  bool is_malformed = false;
  /// No part of the assignment, which stays the same one if its line is respelled.
  bool is_double_check = false;
};

/// Every line but blank ones, comments and section headings. Each may be in UTF-8 or UTF-16. No text is an
/// error, and whether an exponent is prime or a factor divides is left to the test.
[[nodiscard]] std::vector<WorkLine> parse_worktodo(std::string_view text);

/// A work file's bytes, followed by the added lines in UTF-8. Neither part runs into what follows it.
[[nodiscard]] std::string joined_worktodo(std::string_view work, std::string_view added);

/// Decimal numbers with commas between them.
[[nodiscard]] std::vector<std::string> parse_factors(std::string_view text);

}  // namespace faltung::io
