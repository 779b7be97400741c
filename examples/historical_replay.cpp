// A historical replay: matches our trades highest cost first, and reconciles them with the broker's.
//   historical_replay examples/day.csv examples/broker.csv
#include <iostream>

#include "deltamatch/reconcile.hpp"

int main(int argc, char** argv) try {
  using namespace deltamatch;
  if (argc != 3) throw InputError("usage: historical_replay OURS THEIRS");
  Engine ours({.method = Method::kHifo});
  Engine theirs;
  for (const ReplaySummary& summary : {replay(ours, {argv[1]}), replay(theirs, {argv[2]})}) {
    for (const Reject& reject : summary.rejects) std::cerr << to_string(reject) << '\n';
  }

  TextOutput csv;
  table_of(ours, "positions").write(TableFormat::kCsv, csv);
  std::cout << csv.text;

  for (const Break& found : reconcile(ours, theirs).breaks) {
    std::cout << to_string(found.kind) << ' ' << found.symbol << ": ours " << found.ours.price.value_or(0)
              << ", theirs " << found.theirs.price.value_or(0) << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
