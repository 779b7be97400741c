// A downstream consumer: prints each net change to the unmatched rows after the version that it last saw, and
// the hash that its copy should then have. It has the store to itself; examples/exposure.py follows a server
// instead.   consumer STORE VERSION
#include <iostream>

#include "deltamatch/live_reader.hpp"

int main(int argc, char** argv) try {
  using namespace deltamatch;
  if (argc != 3) throw InputError("usage: consumer STORE VERSION");
  LiveStore store(argv[1], {.create = false});
  LiveReader reader(store);

  ChangeQuery query{.table = "unmatched", .format = TableFormat::kCsv};
  const auto [latest, root] = reader.latest_root(query.table, query.account);
  TextOutput csv;
  reader.write_change_header(query, csv);
  for (Seq version = std::stoull(argv[2]); version < latest;) {
    version = reader.changes(query, version, latest, [&](const ChangeBatch& batch) {
      batch.write("", csv);
      return true;
    });
  }
  std::cout << csv.text << root.count << " rows at version " << latest << ", with the hash " << root.hash
            << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
