// The commands that look after a store: roll, verify, vacuum and restore.
#include <iostream>

#include "cli/commands.hpp"
#include "cli/report.hpp"
#include "deltamatch/snapshot.hpp"

namespace deltamatch {
namespace {

Store& open_store(const Flags& flags) {
  StoreOptions options = flags.to_config().store;
  options.author = flags.author_or_user();
  options.create = false;
  auto& store = never_destroyed<Store>(flags.store, options);
  report(store.notices());
  return store;
}

}  // namespace

ExitCode run_roll(const Flags& flags) {
  Store& store = open_store(flags);
  const Seq before = store.version();
  const Seq after = store.roll();
  std::cerr << (after == before ? "nothing to seal at version " : "sealed the day at version ") << after
            << '\n';
  return kAllWell;
}

ExitCode run_verify(const Flags& flags) {
  const Verified verified = verify(flags.store);
  const ExitCode code = report(verified.notices);
  std::cerr << "sound up to version " << verified.version << "; sealed days: " << verified.sealed_days
            << '\n';
  return code;
}

ExitCode run_vacuum(const Flags& flags) {
  const Vacuumed done =
      flags.dry_run ? plan_vacuum(flags.store, flags.to_config().store) : open_store(flags).vacuum();
  for (const std::string& name : done.set_aside)
    std::cerr << (flags.dry_run ? "would set aside " : "set aside ") << printable(name) << '\n';
  for (const std::string& name : done.deleted)
    std::cerr << (flags.dry_run ? "would delete " : "deleted ") << printable(name) << '\n';
  if (done.set_aside.empty() && done.deleted.empty()) std::cerr << "nothing can go yet\n";
  std::cerr << (flags.dry_run ? "the oldest version would be " : "the oldest version is ")
            << done.oldest_version << '\n';
  return kAllWell;
}

ExitCode run_restore(const Flags& flags) {
  const Seq version = flags.version.value_or(0);
  restore(flags.store, version, flags.to);
  std::cerr << "restored version " << version << " to " << printable(flags.to) << '\n';
  return kAllWell;
}

}  // namespace deltamatch
