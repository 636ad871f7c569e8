#pragma once

/// The power of a PRP test's proof, and the room on disk that it takes.

#include "ops/mersenne/prove/session.hpp"

namespace faltung::mersenne {

[[nodiscard]] bool has_saved_residues(const Session& session);

/// Whether the residue of this iteration is in the test's folder, at its full length.
[[nodiscard]] bool is_saved(const Session& session, std::int64_t iteration);

/// For a resumed session that will run to `end`, when the caller has named no power. It fits the disk.
[[nodiscard]] int default_proof_power(const Session& session, std::int64_t end);

void require_room_for_proof(const Session& session, int power, std::int64_t end);

}  // namespace faltung::mersenne
