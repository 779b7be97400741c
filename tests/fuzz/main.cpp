// DELTAMATCH_FUZZ names the target. With DELTAMATCH_FUZZ_SEED, its seed is first written to that file.
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <map>

#include "tests/fuzz/targets.hpp"

namespace deltamatch::fuzz {
namespace {

struct Target {
  void (*read)(std::string_view);
  std::string seed;
};

Target chosen_target() {
  const std::map<std::string, Target> targets{
      {"csv", {read_file, std::string(kEveryKindOfRow)}},
      {"fix",
       {read_file,
        "8=FIX.4.4|9=1|35=8|17=f|150=F|55=K|54=1|32=3|31=2|12=1|13=2|60=20260511-10:00:01|10=000|"}},
      {"wire", {read_wire, wire_seed()}},
      {"number", {read_number_text, "(1,234.50)"}},
      {"time", {read_time_text, "2026-03-02T14:30:00.123+01:00"}},
      {"damage", {read_damaged_journal, "Px"}},
      {"journal", {read_journal_frame, journal_frame_seed()}}};
  const char* const name = std::getenv("DELTAMATCH_FUZZ");
  return targets.at(name != nullptr ? name : "csv");
}

Target target;

}  // namespace
}  // namespace deltamatch::fuzz

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  using namespace deltamatch::fuzz;
  target = chosen_target();
  if (const char* path = std::getenv("DELTAMATCH_FUZZ_SEED")) std::ofstream(path) << target.seed;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  deltamatch::fuzz::target.read({reinterpret_cast<const char*>(data), size});
  return 0;
}
