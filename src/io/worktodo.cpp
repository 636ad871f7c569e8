#include "io/worktodo.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "core/fail.hpp"
#include "io/text.hpp"
#include "io/text_lines.hpp"

namespace faltung::io {
namespace {

using mersenne::Test;
using Fields = std::span<const std::string_view>;

/// It bounds the memory that splitting a line takes.
constexpr std::size_t longest_line = 1 << 16;

bool consists_of(std::string_view text, std::string_view letters) {
  return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

bool is_decimal(std::string_view text) { return consists_of(text, "0123456789"); }

bool has_nulls(std::string_view text) { return text.find('\0') != std::string_view::npos; }

template <class... Args>
[[noreturn]] void leave_to_others(fmt::format_string<Args...> reason, Args&&... args) {
  fail(ErrorKind::unsupported, reason, std::forward<Args>(args)...);
}

std::int64_t whole_number(std::string_view field, std::string_view name) {
  if (const auto value = parse_number<std::int64_t>(field)) return *value;
  reject("{} is '{}'; expected a {}whole number", name, excerpt(field), is_decimal(field) ? "smaller " : "");
}

/// These fields do not change the test. Their ranges show up a line whose fields have slipped.
void require_between(std::string_view field, std::string_view name, int most) {
  const auto value = parse_number<double>(field);
  if (!value || !(*value >= 0 && *value <= most))
    reject("{} is '{}'; expected a number from 0 to {}", name, excerpt(field), most);
}

bool names_length(std::string_view field) { return lower_case(field).starts_with("fft"); }

/// Takes "FFT2=4608K" or "FFT=5M" off the front. That is a length for Prime95's floating-point transform,
/// which says nothing about ours.
void skip_length(Fields& fields) {
  if (fields.empty() || !names_length(fields.front())) return;
  const std::string field = lower_case(fields.front());
  const std::vector<std::string_view> sides = split(field, "=");
  std::string_view length = trimmed(sides.back());
  if (length.ends_with('k') || length.ends_with('m')) length.remove_suffix(1);
  const std::string_view name = trimmed(sides.front());
  if (sides.size() != 2 || (name != "fft2" && name != "fft") || !consists_of(trimmed(length), "0123456789."))
    reject("'{}' is no transform length such as FFT2=4608K", excerpt(fields.front()));
  fields = fields.subspan(1);
}

/// Takes the assignment's ID off the front, if there is one.
std::string take_aid(Fields& fields) {
  if (fields.size() < 2 || names_length(fields.front())) return {};
  std::string aid(fields.front());
  const bool is_blank = aid == "0" || lower_case(aid) == "n/a";
  if (!is_blank && (aid.size() != 32 || !consists_of(aid, "0123456789abcdefABCDEF"))) {
    if (aid.size() < 20 && parse_number<double>(aid)) return {};
    reject("'{}' is neither a number nor an assignment ID of 32 hex digits or N/A", excerpt(aid));
  }
  fields = fields.subspan(1);
  for (char& digit : aid) digit = digit >= 'a' ? static_cast<char>(digit - 'a' + 'A') : digit;
  return is_blank ? "" : aid;
}

/// The n of k b^n + c.
std::int64_t mersenne_exponent(Fields fields) {
  const std::int64_t k = whole_number(fields[0], "k");
  const std::int64_t b = whole_number(fields[1], "the base b");
  const std::int64_t n = whole_number(fields[2], "the exponent");
  const std::int64_t c = whole_number(fields[3], "c");
  if (k != 1 || b != 2 || c != -1) leave_to_others("{}*{}^{}{:+} is not a Mersenne number", k, b, n, c);
  return n;
}

void read_lucas_lehmer(Fields fields, Assignment& assignment) {
  if (fields.empty() || fields.size() > 3 || !assignment.known_factors.empty())
    reject("expected Test=[AID,]exponent[,tf_bits,p1_done]");
  assignment.exponent = whole_number(fields[0], "the exponent");
  if (fields.size() > 1) require_between(fields[1], "tf_bits", 100);
  if (fields.size() > 2) require_between(fields[2], "p1_done", 1);
}

void read_prp(Fields fields, Assignment& assignment) {
  if (fields.size() != 4 && fields.size() != 6 && fields.size() != 8)
    reject(R"(expected PRP=[AID,]1,2,exponent,-1[,tf_bits,tests_saved[,base,residue_type]][,"f1,f2"])");
  assignment.exponent = mersenne_exponent(fields);
  if (fields.size() == 4) return;
  require_between(fields[4], "tf_bits", 100);
  require_between(fields[5], "tests_saved", 100);
  if (fields.size() == 6) return;
  // 0 asks for the default. Without factors, types 1 and 5 are the same residue.
  const std::int64_t base = whole_number(fields[6], "the PRP base");
  const std::int64_t type = whole_number(fields[7], "the residue type");
  if (base != 0 && base != 3) leave_to_others("the PRP base is {}, and only 3 is served", base);
  if (type != 0 && type != 5 && (type != 1 || !assignment.known_factors.empty()))
    leave_to_others("the residue type is {}, and only 1, or 5 for cofactors, is served", type);
}

void read_certification(Fields fields, Assignment& assignment) {
  if (fields.size() != 5 || !assignment.known_factors.empty())
    reject("expected Cert=[AID,]1,2,exponent,-1,squarings");
  assignment.exponent = mersenne_exponent(fields);
  assignment.squarings = whole_number(fields[4], "the number of squarings");
}

Test test_named(std::string_view name) {
  const std::string kind = lower_case(name);
  if (kind == "test" || kind == "doublecheck") return Test::lucas_lehmer;
  if (kind == "prp" || kind == "prpdc") return Test::prp;
  if (kind == "cert") return Test::certification;
  leave_to_others("'{}' is not served, only Test, DoubleCheck, PRP, PRPDC and Cert", excerpt(name));
}

void read_work(std::string_view line, WorkLine& work) {
  // Bounds for P-1 factoring may come first, as in "B1=500000,B2=15000000;PRP=...".
  const std::string start = lower_case(line.substr(0, 3));
  if (start == "b1=" || start == "b2=") line.remove_prefix(line.find(';') + 1);
  const std::size_t equals = line.find('=');
  if (equals == std::string_view::npos)
    reject("'{}' has no '='; expected work such as Test=86243, or a comment after #", excerpt(line));
  const std::string_view kind = trimmed(line.substr(0, equals));
  Assignment assignment{.test = test_named(kind)};

  const std::vector<std::string_view> parts = split(line.substr(equals + 1), "\"");
  if (parts.size() != 1 && (parts.size() != 3 || !trimmed(parts[2], " \t,").empty()))
    reject("expected one pair of quotes, round the factors at the end of the line");
  if (parts.size() == 3) assignment.known_factors = parse_factors(parts[1]);
  std::vector<std::string_view> words = split(parts[0], ",");
  for (std::string_view& word : words) word = trimmed(word);
  while (!words.empty() && words.back().empty()) words.pop_back();

  Fields fields(words);
  assignment.aid = take_aid(fields);
  skip_length(fields);
  if (assignment.test == Test::lucas_lehmer) read_lucas_lehmer(fields, assignment);
  if (assignment.test == Test::prp) read_prp(fields, assignment);
  if (assignment.test == Test::certification) read_certification(fields, assignment);
  work.assignment = assignment;
  work.is_double_check = lower_case(kind) == "doublecheck" || lower_case(kind) == "prpdc";
}

/// A line that asks for nothing gets no assignment.
void read_line(WorkLine& work) {
  if (work.bytes.size() > longest_line)
    reject("it has {} bytes; expected {} at most", work.bytes.size(), longest_line);
  const std::string plain = plain_text(utf8_of(work.bytes));
  if (has_nulls(plain)) reject("this is neither UTF-8 nor UTF-16 text; save the file as UTF-8");
  const std::string_view line =
      trimmed(std::string_view(plain).substr(0, std::min(plain.find('#'), plain.find("//"))), " \t\n");
  if (!line.empty() && !line.starts_with(';') && !line.starts_with('[')) read_work(line, work);
}

/// A byte order mark of UTF-16 is no part of the line, so it stays in the file when the first line goes.
std::string_view take_line(std::string_view& text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) text.remove_prefix(2);
  const std::string_view line = first_line(text);
  text.remove_prefix(line.size());
  return line;
}

/// In the line's own encoding.
std::string_view missing_end(std::string_view line) {
  using namespace std::string_view_literals;
  const std::string letters = utf8_of(line);
  if (letters.empty() || letters.ends_with('\n') || letters.ends_with('\r')) return {};
  if (letters == line) return "\n";
  return line.front() == 0 ? "\0\n"sv : "\n\0"sv;
}

}  // namespace

std::vector<WorkLine> parse_worktodo(std::string_view text) {
  std::vector<WorkLine> lines;
  for (std::int64_t number = 1; !text.empty(); ++number) {
    WorkLine line{.number = number, .bytes = take_line(text)};
    try {
      read_line(line);
      if (!line.assignment) continue;
    } catch (const Error& error) {
      line.remark = error.what();
      line.is_malformed = error.kind() == ErrorKind::invalid_argument;
    }
    lines.push_back(std::move(line));
  }
  return lines;
}

std::string joined_worktodo(std::string_view work, std::string_view added) {
  std::string text(work);
  std::string_view last;
  while (!work.empty()) last = take_line(work);
  text += missing_end(last);
  while (!added.empty()) {
    const std::string line = replaced(utf8_of(take_line(added)), "\uFEFF", "");
    text += line;
    text += missing_end(line);
  }
  return text;
}

std::vector<std::string> parse_factors(std::string_view text) {
  std::vector<std::string> factors;
  for (const std::string_view word : words_of(text, ",")) {
    if (trimmed(word).empty()) continue;
    if (!is_decimal(trimmed(word))) reject("a factor is '{}'; expected decimal digits", excerpt(word));
    factors.emplace_back(trimmed(word));
  }
  return factors;
}

}  // namespace faltung::io
