#include "program/table.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <utility>

namespace faltung::bench {

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)) {
  std::vector<std::string> titles;
  titles.reserve(columns_.size());
  for (const Column& column : columns_) titles.emplace_back(column.title);
  print(titles);
}

void Table::print(const std::vector<std::string>& cells, std::string_view note) const {
  std::string line;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const Column& column = columns_.at(i);
    line += column.is_text ? fmt::format("{:<{}}  ", cells[i], column.width)
                           : fmt::format("{:>{}}  ", cells[i], column.width);
  }
  line += note;
  line.erase(line.find_last_not_of(' ') + 1);
  std::puts(line.c_str());
  std::fflush(stdout);
}

}  // namespace faltung::bench
