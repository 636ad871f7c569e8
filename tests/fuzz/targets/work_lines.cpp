#include <fmt/format.h>

#include "core/fail.hpp"
#include "fuzz/target.hpp"
#include "io/worktodo.hpp"

namespace faltung::fuzz {
namespace {

std::string line_for(const io::Assignment& work) {
  const std::string aid = work.aid.empty() ? "N/A" : work.aid;
  if (work.test == mersenne::Test::lucas_lehmer) return fmt::format("Test={},{}", aid, work.exponent);
  if (work.test == mersenne::Test::certification)
    return fmt::format("Cert={},1,2,{},-1,{}", aid, work.exponent, work.squarings);
  return fmt::format(R"(PRP={},1,2,{},-1,"{}")", aid, work.exponent, fmt::join(work.known_factors, ","));
}

void require_assignment(std::string_view text, const io::Assignment& expected) {
  const std::vector<io::WorkLine> lines = io::parse_worktodo(text);
  require(lines.size() == 1 && lines.front().assignment == expected, text);
}

void read(std::string_view input, const Path& /*folder*/) {
  const char* position = input.data();
  std::string malformed;
  for (const io::WorkLine& line : without_error([&] { return io::parse_worktodo(input); })) {
    // Finished work is cut out of the file by these bytes.
    require(!line.bytes.empty() && line.bytes.begin() >= position && line.bytes.end() <= input.end());
    position = line.bytes.end();
    if (line.assignment) {
      require_assignment(line.bytes, *line.assignment);
      require_assignment(line_for(*line.assignment), *line.assignment);
    } else {
      require_readable(line.remark);
    }
    if (line.is_malformed) malformed = line.remark;
  }
  if (!malformed.empty()) reject("{}", malformed);
}

Inputs seeds(const Path& /*folder*/) {
  using namespace std::string_literals;
  return {"\xFF\xFET\0e\0s\0t\0=\0\x37\0 \0#\0\x12\x22\r\0\n\0Test=5\n"s,
          "\uFEFF[Worker #1]\r\nTest=86243\r\nDoubleCheck=N/A,110503,70,1 # again\r\n",
          "PRP=0123456789abcdef0123456789ABCDEF,1,2,11213,-1,76,0,3,1\n; done\nFactor=N/A,1277,60,61\n",
          "B1=500,B2=15000;PRPDC=0,1,2,29,\u22121,99,2,3,5,\u201C233, 1103\u201D\r",
          "Cert=FFT2=4K,1,2,607,-1,152 // soon\nPRP=3,2,607,+1\n"};
}

}  // namespace

const Target work_lines{"work_lines", read, seeds};

}  // namespace faltung::fuzz
