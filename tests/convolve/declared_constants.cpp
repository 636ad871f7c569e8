#include "declared_constants.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <cctype>
#include <sstream>

#include "core/embedded_files.hpp"

namespace faltung::test {
namespace {

using Names = std::set<std::string>;

Names words_of(std::string text, char also_a_letter = '_') {
  std::ranges::replace_if(
      text,
      [&](unsigned char c) {
        return std::isalnum(c) == 0 && c != '_' && static_cast<char>(c) != also_a_letter;
      },
      ' ');
  std::istringstream stream(text);
  Names words;
  for (std::string word; stream >> word;) words.insert(word);
  return words;
}

/// What follows `start`, in each line that begins with it.
std::vector<std::string> lines_after(std::string_view start, const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> rests;
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with(start)) rests.push_back(line.substr(start.size()));
  }
  return rests;
}

/// A fact about a type, such as INPUT_IS_HALF, counts as INPUT_TYPE.
Names names_read_by(const std::string& text) {
  Names names;
  for (const std::string& line : lines_after("", text))
    names.merge(words_of(line.substr(0, line.find("//"))));
  for (const std::string& name : Names(names)) {
    for (const std::string_view fact : {"_IS_BOOL", "_IS_HALF", "_IS_INTEGER", "_IS_SIGNED"}) {
      if (name.ends_with(fact)) names.insert(name.substr(0, name.size() - fact.size()) + "_TYPE");
    }
  }
  return names;
}

Names names_given_to(const ProgramSource& program) {
  Names names;
  for (const auto& [name, value] : program.integers) names.insert(name);
  for (const auto& [name, type] : program.types) names.insert(name + "_TYPE");
  return names;
}

bool matches(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

}  // namespace

Names faults_in_constants(const ProgramSource& program) {
  const std::string whole = expand(program);
  const Names given = names_given_to(program);
  Names defined;
  for (const std::string& rest : lines_after("#define ", whole))
    defined.insert(rest.substr(0, rest.find(' ')));

  Names faults;
  Names unwanted = given;
  for (const std::string& quoted : lines_after("#line 1 \"", whole)) {
    const std::string file = quoted.substr(0, quoted.find('"'));
    if (file.starts_with("dialect/")) continue;
    const std::string text(embedded_files().at("kernels/" + file));
    const Names read = names_read_by(text);
    Names declared;
    for (const std::string& list : lines_after("// Takes:", text)) declared.merge(words_of(list, '*'));
    for (const std::string& pattern : declared) {
      const auto fits = [&](const std::string& name) { return matches(pattern, name); };
      std::erase_if(unwanted, fits);
      if (std::ranges::none_of(defined, fits))
        faults.insert(fmt::format("{} lacks {}, which {} takes", program.entry, pattern, file));
      if (!read.contains(*words_of(pattern).begin()))
        faults.insert(fmt::format("{} takes {} but does not read it", file, pattern));
    }
    for (const std::string& name : given) {
      if (read.contains(name) && !declared.contains(name))
        faults.insert(fmt::format("{} reads {} but has it in no line \"// Takes:\"", file, name));
    }
  }
  for (const std::string& name : unwanted)
    faults.insert(fmt::format("{} is given {}, which none of its files takes", program.entry, name));
  return faults;
}

}  // namespace faltung::test
