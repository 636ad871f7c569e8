/// The input is a checkpoint or a saved residue without its checksum, which is added here.

#include "ops/mersenne/prove/checkpoint.hpp"

#include "core/fail.hpp"
#include "fuzz/target.hpp"
#include "ops/mersenne/prove/folder.hpp"
#include "runtime/cache_folder.hpp"

namespace faltung::fuzz {
namespace {

using namespace mersenne;

constexpr std::int64_t largest_resumed = 127;

/// A forged residue fails its checks just as one from a broken device does.
void resume(const Checkpoint& checkpoint, std::string_view bytes, const Path& folder) {
  const Options options{.device = "cpu", .method = "gmp", .folder = folder / "work"};
  remove_all(options.folder);
  create_directory(options.folder);
  saved(checkpoint_file(options.folder, checkpoint.test, checkpoint.exponent), bytes);
  try {
    const Result result = checkpoint.test == Test::prp ? prp(checkpoint.exponent, {}, options)
                                                       : lucas_lehmer(checkpoint.exponent, options);
    require_readable(result_line(result));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::device) throw;
  }
}

void read(std::string_view input, const Path& folder) {
  const std::string bytes = std::string(input) + digest(input);
  if (const std::optional<mpz_class> residue = decode_residue(bytes, 89, 45))
    return require(decode_residue(encode_residue(89, 45, *residue), 89, 45) == residue);

  const std::optional<Checkpoint> checkpoint = decode_checkpoint(bytes, "input");
  if (!checkpoint) reject("the checkpoint is damaged");
  const std::string written = encode_checkpoint(*checkpoint);
  const std::optional<Checkpoint> again = decode_checkpoint(written, "copy");
  // One of an earlier format gains the later fields.
  const std::size_t format = bytes.find('\n') + 1;
  require(written[format] != bytes[format] || written.size() == bytes.size());
  require(again && encode_checkpoint(*again) == written);
  if (checkpoint->exponent <= largest_resumed && checkpoint->test != Test::certification)
    resume(*checkpoint, bytes, folder);
}

Inputs seeds(const Path& /*folder*/) {
  const Chain begun{State(0, 3), State(3, 6561), 2, 243};
  Inputs inputs{
      encode_residue(89, 45, 12345),
      encode_checkpoint({.test = Test::lucas_lehmer, .exponent = 61, .chain = {State(0, 4), State(1, 14)}}),
      encode_checkpoint(
          {.test = Test::prp, .exponent = 89, .purpose = {2, "M89", true, "AID"}, .chain = begun}),
      encode_checkpoint(
          {.test = Test::prp, .exponent = 7, .ending = {1, "M7", true, 1, "md5"}, .chain = {State(7, 9)}}),
      encode_checkpoint({.test = Test::certification, .exponent = 607, .identity = "a 9", .chain = begun})};
  for (std::string& input : inputs) input.resize(input.size() - digest("").size());
  return inputs;
}

}  // namespace

const Target checkpoint{"checkpoint", read, seeds};

}  // namespace faltung::fuzz
