/// Tables as source code or as NumPy prints them: `k = 1/16 * [1 2; 3 4];`, `array([[1, 2], [3, 4]]) / 10`.

#include <algorithm>

#include "core/fail.hpp"
#include "io/kernel/table.hpp"
#include "io/text.hpp"

namespace faltung::io::table {
namespace {

constexpr std::size_t most_axes = 8;
constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view marks = "[]{},; \t";
constexpr std::string_view name_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";

/// The first bracket that is not part of a name, as in `float k[3][3] =` or `Out[3]:`.
std::size_t opening_bracket(std::string_view line) {
  const std::size_t name_end = std::min({line.find("]="), line.find("] ="), line.find("]:")});
  return line.find_first_of("[{", name_end == npos ? 0 : name_end);
}

struct Token {
  std::size_t line;
  std::string_view text;  ///< A value, "[", "]", ",", ";", or "\n".
};

std::vector<Token> tokens_of(Lines lines) {
  std::vector<Token> tokens;
  for (const auto& [number, text] : lines) {
    const bool continues = tokens.size() > 1 && trimmed(tokens.back().text) == "...";
    if (continues && tokens[tokens.size() - 2].text != "\n") {
      tokens.pop_back();  // MATLAB's way to go on in the next line.
    } else if (!tokens.empty()) {
      tokens.push_back({number, "\n"});
    }
    for (std::string_view rest = trimmed(text); !rest.empty();) {
      const std::string_view piece = rest.substr(0, std::max<std::size_t>(rest.find_first_of(marks), 1));
      tokens.push_back({number, piece == "{" ? "[" : piece == "}" ? "]" : piece});
      rest = trimmed(rest.substr(piece.size()));
    }
  }
  return tokens;
}

/// Puts tables of one shape on top of each other.
class Pile {
 public:
  void add(const Table& table, std::size_t line) {
    if (count_ == 0) {
      whole_.shape = table.shape;
      first_line_ = line;
    }
    if (table.shape != whole_.shape) {
      reject("the table is ragged: a row in line {} has {} values, but the first, in line {}, has {}", line,
             table.values.size(), first_line_, whole_.values.size() / count_);
    }
    whole_.values.insert(whole_.values.end(), table.values.begin(), table.values.end());
    ++count_;
  }

  [[nodiscard]] std::int64_t count() const { return count_; }

  [[nodiscard]] Table stacked() const {
    Table table = whole_;
    table.shape.insert(table.shape.begin(), count_);
    return table;
  }

 private:
  Table whole_;
  std::int64_t count_ = 0;
  std::size_t first_line_ = 0;
};

class Parser {
 public:
  Parser(Lines lines, bool breaks_end_rows) : tokens_(tokens_of(lines)), breaks_end_rows_(breaks_end_rows) {}

  /// Several lists one under the other are the rows of one table.
  Table parse() {
    Pile pile;
    do {
      const std::size_t line = peek().line;
      pile.add(list(1), line);
    } while (another_list_follows());
    return pile.stacked();
  }

  /// What follows the last bracket, without spaces and separators, but for one between two numbers.
  [[nodiscard]] std::string rest() const {
    constexpr std::string_view digits = "0123456789.";
    std::string text;
    char separator = ' ';
    for (const Token& token : std::span(tokens_).subspan(next_)) {
      const std::string_view piece = trimmed(token.text, ",;\n");
      const bool would_join = !text.empty() && !piece.empty() && digits.find(text.back()) != npos &&
                              digits.find(piece.front()) != npos;
      if (would_join) text += separator;
      text += piece;
      separator = token.text == "," ? ',' : ' ';
    }
    return text;
  }

 private:
  [[nodiscard]] const Token& peek() const {
    if (next_ == tokens_.size()) reject("line {}: a bracket is never closed", tokens_.back().line);
    return tokens_[next_];
  }

  bool another_list_follows() {
    while (next_ < tokens_.size() && trimmed(peek().text, ",;\n").empty()) ++next_;
    return next_ < tokens_.size() && peek().text == "[";
  }

  Table list(std::size_t depth) {
    if (depth > most_axes) reject("line {}: the brackets are nested over {} deep", peek().line, most_axes);
    ++next_;
    Pile pile;
    const bool is_nested = another_list_follows();
    while (peek().text != "]") {
      const std::size_t line = peek().line;
      if (is_nested && peek().text != "[") {
        (void)finite_value_of(peek().text, line);
        reject("the table is ragged: line {} has a number where a row in brackets was expected", line);
      }
      const Table part = is_nested ? list(depth + 1) : row(depth == 1 && breaks_end_rows_);
      pile.add(part, line);
      another_list_follows();
      if (!is_nested && pile.count() == 1 && peek().text == "]") return ++next_, part;
    }
    if (pile.count() == 0) reject("line {}: the brackets hold no numbers", peek().line);
    ++next_;
    return pile.stacked();
  }

  Table row(bool ends_at_break) {
    std::vector<Cell> values;
    std::size_t commas = 0;
    bool awaits_value = false;
    for (; peek().text != "]" && peek().text != ";" && !(ends_at_break && peek().text == "\n"); ++next_) {
      const Token& token = peek();
      if (token.text == "\n") continue;
      if (token.text == "," && !awaits_value) {
        awaits_value = true;
        continue;
      }
      values.push_back(finite_value_of(trimmed(token.text, ","), token.line));
      commas += std::exchange(awaits_value, false) ? 1 : 0;
    }
    if (commas > 0 && commas + 1 < values.size()) {
      reject("line {} parts values by commas and by spaces; inside brackets, write decimal points",
             peek().line);
    }
    return {{std::ssize(values)}, values};
  }

  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  bool breaks_end_rows_;
};

/// In MATLAB a line break ends a row, but NumPy prints one long row over lines of up to 75 letters.
bool breaks_end_rows(Lines lines, bool is_call) {
  if (is_call) return false;
  const std::string_view first = lines.front().text;
  const auto count = [](const Line& line) { return words_of(line.text, marks).size(); };
  const bool is_full = first.starts_with('[') && first.size() >= 55 && first.size() <= 75;
  if (lines.size() < 2 || !is_full || first.find_first_of(",;]") != npos ||
      lines.size() == count(lines.front()))
    return true;
  if (count(lines.back()) == count(lines.front())) {
    reject("line {}: this may be one long row or several; end rows with semicolons, or join the lines",
           lines.front().number);
  }
  return false;
}

/// The factor in what follows the brackets, such as ")/16" or "dtype=float32)".
std::optional<double> trailing_factor(std::string_view text) {
  if (text.starts_with("dtype=") || text.starts_with("np."))
    text.remove_prefix(std::min(text.find(')'), text.size()));
  text = trimmed(text, ")");
  if (text.empty()) return 1;
  if (text.starts_with('.')) text.remove_prefix(1);
  if (!text.starts_with('*') && !text.starts_with('/')) return {};
  // "/ 1/16" divides by 16, but "/ (1/16)" multiplies.
  if (text.starts_with('/') && !text.starts_with("/(") && text.find('/', 1) != npos) return {};
  const std::optional<double> value = value_of(trimmed(text.substr(1), "("));
  return value && text.starts_with('/') ? 1 / *value : value;
}

}  // namespace

bool opens_brackets(std::string_view line) {
  const std::size_t bracket = opening_bracket(line);
  if (bracket == npos) return trimmed(line).ends_with('(');
  // Not in a title such as "Sobel [3 x 3]" or "weights [a.u.]".
  const std::string_view before = trimmed(line.substr(0, bracket));
  if (trimmed(line).starts_with("[[")) return true;
  if (before.ends_with('=') || before.ends_with('(') || (!before.empty() && leading_factor(before)))
    return true;
  const std::vector<std::string_view> words = words_of(line.substr(bracket), marks);
  if (words.empty() || (before.empty() && value_of(words.front()))) return true;
  return words.size() > 1 && std::ranges::all_of(words, [](auto word) { return value_of(word).has_value(); });
}

Table parse_bracketed(Lines lines) {
  std::vector<Line> body(lines.begin(), lines.end());
  const std::size_t bracket = opening_bracket(body.front().text);
  std::string_view before = trimmed(body.front().text.substr(0, bracket));
  if (bracket == npos) {
    body.erase(body.begin());
    if (body.empty() || !trimmed(body.front().text).starts_with('[')) {
      reject("line {}: expected a '[' after the '('", lines.front().number);
    }
  } else {
    body.front().text.remove_prefix(bracket);
  }
  const bool is_call = before.ends_with('(');
  if (is_call) {
    before.remove_suffix(1);
    const std::string_view function = before.substr(before.find_last_not_of(name_letters) + 1);
    const std::string_view name = function.substr(function.rfind('.') + 1);
    for (const char* known :
         {"array", "asarray", "matrix", "tensor", "float32", "float64", "single", "double"}) {
      if (name == known) before.remove_suffix(function.size());
    }
  }
  const std::optional<double> leading = leading_factor(before);
  if (!leading)
    reject("line {}: '{}' before the brackets is not a factor", lines.front().number, excerpt(before));

  Parser parser(body, breaks_end_rows(body, is_call));
  Table table = parser.parse();
  const std::optional<double> trailing = trailing_factor(parser.rest());
  if (!trailing)
    reject("'{}' after the brackets is not understood; expected nothing, or a factor such as / 16",
           excerpt(parser.rest()));
  table.factor = *leading * *trailing;
  // The outermost pile is ours, and one row is 1D however it is written.
  if (table.shape.front() == 1) table.shape.erase(table.shape.begin());
  if (table.shape.size() == 2 && table.shape.front() == 1) table.shape.erase(table.shape.begin());
  return table;
}

}  // namespace faltung::io::table
