#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace faltung::bench {

/// Prints each row to standard output as it comes, since a benchmark takes a while.
class Table {
 public:
  struct Column {
    std::string_view title;
    int width = 0;
    bool is_text = false;  ///< Text goes to the left and figures to the right.
  };

  /// Prints the titles.
  explicit Table(std::vector<Column> columns);

  /// `note` follows the cells, of which there may be fewer than columns.
  void print(const std::vector<std::string>& cells, std::string_view note = {}) const;

 private:
  std::vector<Column> columns_;
};

}  // namespace faltung::bench
