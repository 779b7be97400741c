// A program written against release bb61965 of the library. Its parts are headers, so that it is one
// translation unit, which is the quickest to compile and the simplest to add to a build.

// A field added after the released ones leaves the initialisers here valid, and must not fail a strict build.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#include <exception>
#include <filesystem>
#include <iostream>

#include "check.hpp"
#include "engine_checks.hpp"
#include "replay_checks.hpp"
#include "store_checks.hpp"
#include "value_checks.hpp"

int main(int argc, char** argv) {
  using compatibility::checks, compatibility::failures;
  if (argc != 2) {
    std::cerr << "usage: compatibility_library SCRATCH_FOLDER\n";
    return 2;
  }
  try {
    // A folder of its own, so that a second run does not find the first one's stores.
    const std::filesystem::path folder = std::filesystem::path(argv[1]) / "compatibility-library";
    std::filesystem::remove_all(folder);
    std::filesystem::create_directories(folder);
    compatibility::check_values();
    compatibility::check_engine();
    compatibility::check_store(folder);
    compatibility::check_replay(folder);
  } catch (const std::exception& error) {
    std::cerr << "unexpected exception: " << error.what() << '\n';
    return 1;
  }
  std::cout << checks - failures << " passed, " << failures << " failed\n";
  return failures == 0 ? 0 : 1;
}
