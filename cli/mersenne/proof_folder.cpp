#include "mersenne/proof_folder.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>

#include "core/fail.hpp"
#include "io/text.hpp"
#include "mersenne/shared_file.hpp"
#include "ops/mersenne/prove/durable_file.hpp"
#include "ops/mersenne/prove/proof_file.hpp"

namespace faltung::cli {
namespace fs = std::filesystem;
namespace {

struct NamedProof {
  std::string name;
  std::string md5;
};

/// None for a result without a proof, and for a line that is no result.
std::optional<NamedProof> proof_named_in(std::string_view result_line) {
  if (result_line.find("\"proof\"") == std::string_view::npos) return std::nullopt;
  try {
    const auto result = nlohmann::json::parse(result_line);
    const nlohmann::json& proof = result.at("proof");
    return NamedProof{
        mersenne::proof_file({}, result.at("exponent").get<std::int64_t>(), proof.at("power").get<int>()),
        proof.at("md5").get<std::string>()};
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

/// With those that were set aside as "*.proof.older".
std::vector<fs::path> proofs_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().filename().string().find(".proof") != std::string::npos) files.push_back(entry.path());
  }
  return files;
}

std::optional<fs::path> find_among(const std::vector<fs::path>& files, const NamedProof& proof) {
  const auto found = std::ranges::find_if(files, [&](const fs::path& file) {
    return file.filename().string().starts_with(proof.name) && md5_of(file) == proof.md5;
  });
  return found == files.end() ? std::nullopt : std::optional(*found);
}

fs::path move_to_its_place(const fs::path& file, const NamedProof& proof, const fs::path& folder) {
  fs::path place = place_for_proof(folder, proof.name, proof.md5);
  std::error_code error;
  create_directory(place.parent_path(), error);
  if (error)
    fail(ErrorKind::io, "{}: cannot create the folder: {}", place.parent_path().string(), error.message());
  mersenne::sync_folder_of(file);
  rename(file, place, error);
  if (error == std::errc::cross_device_link) {
    const fs::path part = place.string() + ".part";
    mersenne::write_durably(part, mersenne::read_start(file, size_or_zero(file)));
    rename(part, place, error);
  }
  if (error) mersenne::fail_to_write(place, error.value());
  mersenne::sync_folder_of(place);
  remove(file);
  mersenne::sync_folder_of(file);
  return place;
}

}  // namespace

fs::path place_for_proof(const fs::path& folder, const fs::path& name, std::string_view md5) {
  fs::path place = folder / "proof" / name;
  std::error_code ignored;
  for (int copy = 2; exists(place, ignored) && md5_of(place) != md5; ++copy)
    place.replace_filename(fmt::format("{}-{}.proof", name.stem().string(), copy));
  return place;
}

bool deliver_proof(const fs::path& folder, std::string_view result_line) {
  const std::optional<NamedProof> proof = proof_named_in(result_line);
  if (!proof) return true;
  const std::optional<fs::path> file = find_among(proofs_in(folder), *proof);
  if (file) move_to_its_place(*file, *proof, folder);
  return file.has_value();
}

void gather_proofs(const fs::path& folder, const fs::path& results_file, TerminalLog& terminal) {
  const std::vector<fs::path> files = proofs_in(folder);
  if (files.empty()) return;
  const std::string results = read_whole(results_file, largest_results);
  for (const std::string_view line : io::words_of(results, "\r\n")) {
    const std::optional<NamedProof> proof = proof_named_in(line);
    if (!proof) continue;
    const std::optional<fs::path> file = find_among(files, *proof);
    if (!file) continue;
    terminal.notice(fmt::format("{}: moved to {}, since its result is in {}", file->string(),
                                move_to_its_place(*file, *proof, folder).string(),
                                results_file.filename().string()));
  }
}

}  // namespace faltung::cli
