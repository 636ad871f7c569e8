#include <array>

#include "ops/mersenne/prove/hash.hpp"
#include "ops/mersenne/prove/proof.hpp"
#include "testing.hpp"

namespace faltung::mersenne {
namespace {

namespace fs = std::filesystem;
using test::fails_with;

class MersenneProofs : public MersenneFixture {
 protected:
  Verdict verify(std::string_view bytes) {
    write_file(folder / "given.proof", bytes);
    return verify_proof(folder / "given.proof", options);
  }

  std::string proof_of(std::int64_t exponent, int power) {
    return contents_of(prp(exponent, {.proof_power = power}, stored()).proof_file);
  }
};

TEST_F(MersenneProofs, M9941HasThePublishedValues) {
  const Result result = prp(9941, {.proof_power = 3}, stored());
  ASSERT_EQ(result.proof_file, folder / "9941-3.proof");
  const std::string bytes = contents_of(result.proof_file);
  const std::string header = "PRP PROOF\nVERSION=2\nHASHSIZE=64\nPOWER=3\nNUMBER=M9941\n";
  EXPECT_TRUE(bytes.starts_with(header + little_endian(9, 9941)));
  EXPECT_EQ(bytes.size(), header.size() + 4 * 1243UL);
  EXPECT_EQ(result.proof_md5, to_hex(md5(bytes)));
  EXPECT_EQ(to_hex(md5("abc")), "900150983cd24fb0d6963f7d28e17f72");

  const Proof proof = decode_proof(bytes, "proof");
  Challenges challenges(Modulus(9941), proof.last);
  constexpr std::array<std::array<std::uint64_t, 2>, 3> rounds{{{0x87f3d3eabe4d6049, 0x4526397be82cea45},
                                                                {0xd6a355de518574d7, 0x7faf92dd48dc2013},
                                                                {0x5aac235405ca84c7, 0x934611f5f1192dd0}}};
  for (std::size_t round = 0; round < rounds.size(); ++round) {
    EXPECT_EQ(low_bits(proof.middles.at(round)), rounds.at(round)[0]);
    EXPECT_EQ(challenges.next(proof.middles.at(round)), rounds.at(round)[1]);
  }
  const Verdict verdict = verify(bytes);
  EXPECT_EQ(
      std::tuple(verdict.is_valid, verdict.is_prime, verdict.exponent, verdict.proof_power, verdict.res64),
      std::tuple(true, true, 9941, 3, 1U));
  EXPECT_FALSE(exists(folder / "M9941-residues"));
}

TEST_F(MersenneProofs, CompositesAndCofactorsAtEachPower) {
  for (int power = 1; power <= 7; ++power) {
    const PrpOptions wanted{
        power % 2 == 0 ? std::vector<std::string>{"1485761479"} : std::vector<std::string>{}, power};
    const Result result = prp(1063, wanted, stored());
    const Verdict verdict = verify_proof(result.proof_file, options);
    EXPECT_EQ(std::tuple(verdict.is_valid, verdict.is_prime, verdict.proof_power, verdict.res64),
              std::tuple(true, power % 2 == 0, power, result.res64));
    EXPECT_EQ(verdict.known_factors, wanted.known_factors);
    discard(folder, mersenne::Test::prp, 1063);
  }
  EXPECT_EQ(notices, std::vector<std::string>());
}

TEST_F(MersenneProofs, SmallExponentsGetTheHighestPowerThatFits) {
  for (const std::int64_t exponent : {2, 3, 5, 7, 11, 127}) {
    const Result result = prp(exponent, {.proof_power = 12}, stored());
    EXPECT_EQ(result.proof_power == 0, exponent == 2);
    EXPECT_TRUE(exponent == 2 || verify_proof(result.proof_file, options).is_valid) << exponent;
  }
  EXPECT_TRUE(noticed("the exponent is small"));
}

TEST_F(MersenneProofs, ADamagedOrMissingResidueWeakensTheProof) {
  // Spans of 640, 320, 160 and 80.
  for (const auto& [iteration, power] : {std::pair(640, 0), {960, 1}, {160, 2}, {880, 3}}) {
    for (const bool is_missing : {false, true}) {
      notices.clear();
      std::ignore = prp(1279, {.proof_power = 4}, stored(1000));
      const fs::path file = folder / "M1279-residues" / (std::to_string(iteration) + ".residue");
      ASSERT_TRUE(exists(file));
      is_missing ? static_cast<void>(remove(file)) : flip_middle_bit(file);
      const Result result = prp(1279, {.proof_power = 4}, stored());
      EXPECT_TRUE(result.is_prime);
      EXPECT_EQ(result.proof_power, power);
      EXPECT_TRUE(noticed(power == 0 ? "no proof" : "not 4"));
      EXPECT_TRUE(power == 0 || verify_proof(result.proof_file, options).is_valid);
      discard(folder, mersenne::Test::prp, 1279);
    }
  }
}

TEST_F(MersenneProofs, AProofThatFailsIsNotReported) {
  std::ignore = prp(1279, {.proof_power = 2}, stored(1000));
  write_file(folder / "M1279-residues/320.residue", encode_residue(1279, 320, 12345));
  const Result result = prp(1279, {.proof_power = 2}, stored());
  EXPECT_TRUE(result.is_prime);
  EXPECT_EQ(result.proof_power, 0);
  EXPECT_TRUE(noticed("does not verify, so there will be no proof"));
  EXPECT_FALSE(exists(folder / "1279-2.proof"));
}

TEST_F(MersenneProofs, AFaultAnywhereLeavesTheSameProof) {
  const PrpOptions wanted{.proof_power = 2};
  Faults sound;
  const std::string expected = run_prp(607, wanted, stored(), sound.setting(200)).proof_md5;
  for (std::int64_t call = 0; call < sound.calls; call += 23) {
    discard(folder, mersenne::Test::prp, 607);
    Faults faults = fault_at(call);
    ASSERT_EQ(run_prp(607, wanted, stored(), faults.setting(200)).proof_md5, expected) << call;
    faults = fault_at(call);
    ASSERT_TRUE(run_verification(folder / "607-2.proof", options, faults.setting()).is_valid) << call;
  }
  EXPECT_EQ(sound.registers, 3);
  Faults zeros{.constant = 0};
  EXPECT_TRUE(fails_with(ErrorKind::device, "in a row", [&] {
    std::ignore = run_verification(folder / "607-2.proof", options, zeros.setting());
  }));
}

TEST_F(MersenneProofs, AStopWhileProvingResumes) {
  const PrpOptions wanted{.proof_power = 6};
  EXPECT_TRUE(fails_with(ErrorKind::cancelled, "closing step",
                         [&] { std::ignore = prp(1279, wanted, stopping_at(0, Stage::proving)); }));
  EXPECT_EQ(prp(1279, wanted, stored()).proof_power, 6);
}

TEST_F(MersenneProofs, AnotherProofOfTheSameNameIsKept) {
  const std::string whole = proof_of(1063, 2);
  discard(folder, mersenne::Test::prp, 1063);
  EXPECT_EQ(proof_of(1063, 2), whole);
  discard(folder, mersenne::Test::prp, 1063);
  EXPECT_EQ(files(), std::vector<std::string>{"1063-2.proof"});

  const Result cofactor = prp(1063, {{"1485761479"}, 2}, stored());
  EXPECT_EQ(to_hex(md5(contents_of(cofactor.proof_file))), cofactor.proof_md5);
  EXPECT_EQ(contents_of(folder / "1063-2.proof.older"), whole);
  EXPECT_TRUE(noticed("is kept as 1063-2.proof.older"));
}

TEST_F(MersenneProofs, OneThatWasBegunGoesOn) {
  // Before its first residue, and after.
  for (const std::int64_t stop : {10, 700}) {
    std::ignore = prp(1063, {.proof_power = 4}, stored(stop));
    std::ignore = prp(1063, {}, stored(stop + 100));
    EXPECT_EQ(prp(1063, {}, stored()).proof_power, 4);
    EXPECT_FALSE(exists(residue_folder(folder, 1063)));
    discard(folder, mersenne::Test::prp, 1063);
  }
  EXPECT_TRUE(notices.empty());
}

TEST_F(MersenneProofs, ThatOfACofactorOutlastsATestOfTheWholeNumber) {
  std::ignore = prp(1063, {{"1485761479"}, 3}, stored(300));
  EXPECT_EQ(prp(1063, {}, stored()).proof_power, 3);
  const Result cofactor = prp(1063, {{"1485761479"}}, stored());
  EXPECT_EQ(verify(contents_of(cofactor.proof_file)).known_factors, cofactor.known_factors);
  EXPECT_FALSE(exists(residue_folder(folder, 1063)));
}

TEST_F(MersenneProofs, NoneIsDroppedInSilence) {
  std::ignore = prp(1063, {.proof_power = 2}, stored(300));
  std::ignore = run_prp(1063, {}, stored(), {.proving = Proving::never});
  EXPECT_TRUE(noticed("M1063: the test began with a proof"));

  std::ignore = prp(1061, {}, stored());
  EXPECT_EQ(notices.size(), 1);
  EXPECT_EQ(prp(1061, {.proof_power = 2}, stored()).proof_power, 0);
  EXPECT_TRUE(noticed("M1061: it finished without a proof"));
}

TEST_F(MersenneProofs, DiskSpaceIsCheckedFirst) {
  create_directories(folder);
  if (space(folder).available > 1'000'000'000'000) GTEST_SKIP() << "this disk has room for the largest proof";
  Faults counts;
  EXPECT_TRUE(fails_with(ErrorKind::io, "a proof of power 12 needs 1029.2", [&] {
    std::ignore = run_prp(1'999'999'973, {.proof_power = 12}, stored(), counts.setting());
  }));
  EXPECT_TRUE(counts.engines.empty());
}

TEST_F(MersenneProofs, AnyChangedResidueIsInvalid) {
  const std::string whole = proof_of(1277, 3);
  for (std::size_t from_end = 1; from_end <= 4 * 160UL; from_end += 53) {
    std::string changed = whole;
    changed[whole.size() - from_end] ^= 1;
    EXPECT_FALSE(verify(changed).is_valid) << from_end;
  }
}

TEST_F(MersenneProofs, ZeroMiddlesProveNothing) {
  for (const mpz_class& zero : {mpz_class(0), mersenne_number(9949)}) {
    const Verdict verdict = verify(encode_proof({{9949}, 9, {zero, zero, zero}}));
    EXPECT_FALSE(verdict.is_valid || verdict.is_prime);
  }
}

TEST_F(MersenneProofs, MiddlesThatShareAFactorProveNothing) {
  // Modulo its factor 2 p + 1, M1019 does pass as a prime. The middle is right there, and 0 modulo the rest.
  const mpz_class rest = mersenne_number(1019) / 2039;
  const mpz_class right = squared(3, 510, 1019) % 2039;
  mpz_class middle = rest;
  while (middle % 2039 != right) middle += rest;
  EXPECT_FALSE(verify(encode_proof({{1019}, 9, {middle}})).is_valid);
}

TEST_F(MersenneProofs, MalformedFilesAreBadInput) {
  const std::string whole = proof_of(127, 2);
  const auto refuses = [&](std::string_view cause, const std::string& bytes) {
    return fails_with(ErrorKind::invalid_argument, cause, [&] { verify(bytes); });
  };
  const auto with = [&](std::string_view before, std::string_view after) {
    return std::string(whole).replace(whole.find(before), before.size(), after);
  };
  for (std::size_t size = 0; size < whole.size(); ++size)
    ASSERT_TRUE(refuses("is cut", whole.substr(0, size)));
  EXPECT_TRUE(refuses("given.proof: the proof is too long", whole + "\n"));
  EXPECT_TRUE(refuses("CR LF", with("\n", "\r\n")));
  EXPECT_TRUE(refuses("version 3", with("=2", "=3")));
  EXPECT_TRUE(refuses("hash size 32", with("=64", "=32")));
  EXPECT_TRUE(refuses("power 0", with("POWER=2", "POWER=0")));
  EXPECT_TRUE(refuses("power 4000000000", with("POWER=2", "POWER=4000000000")));
  EXPECT_TRUE(refuses("composite", with("M127", "M125")));
  EXPECT_TRUE(refuses("exponent is not", with("M127", "M99999999999999999999")));
  EXPECT_TRUE(refuses("is cut", with("M127", "M1999999973")));
  EXPECT_TRUE(refuses("7 does not divide", with("M127", "M127/7")));

  resize_file(folder / "127-2.proof", std::uintmax_t{1} << 36);
  for (const fs::path& file : {folder / "127-2.proof", folder / "absent", folder}) {
    EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, file.string(),
                           [&] { std::ignore = verify_proof(file, options); }));
  }
}

}  // namespace
}  // namespace faltung::mersenne
