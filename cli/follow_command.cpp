#include "cli/commands.hpp"
#include "client/follow.hpp"
#include "system/output.hpp"

namespace deltamatch {

ExitCode run_follow(const Flags& flags) {
  Stop& stop = stop_on_signal();
  if (flags.table_format() == TableFormat::kWorkbook)
    throw InputError("a stream has no end, so it cannot be a workbook");
  StandardOutput output;
  write_changes(Workers(flags.urls, {"", flags.token_file, flags.authority_file}, stop), flags.after,
                flags.filter.account, flags.table_format(), output, stop);
  return kAllWell;
}

}  // namespace deltamatch
