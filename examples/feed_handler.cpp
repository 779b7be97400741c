// A live feed handler: books what arrives on standard input, with its place in the feed, so that after a
// crash it goes on from just there.   feed_handler STORE < examples/day.csv
#include <iostream>

#include "deltamatch/rows.hpp"
#include "deltamatch/store.hpp"

int main(int argc, char** argv) try {
  using namespace deltamatch;
  if (argc != 2) throw InputError("usage: feed_handler STORE < FILE");
  Store store(argv[1]);
  const std::size_t booked = std::stoul(store.position("feed").value_or("0"));

  const Reading reading({.timezone = "America/New_York"});
  const Settings settings;
  std::string header;
  std::getline(std::cin, header);
  Rows rows;
  std::size_t count = 0;
  for (std::string line; std::getline(std::cin, line);) {
    if (++count <= booked) continue;
    const std::string message = std::string(header).append("\n").append(line);
    MemoryBytes bytes(message);
    if (!RowReader("feed", bytes, reading, settings).read(rows)) continue;

    // This returns once the rows and the position are on disk together.
    const Receipt receipt = store.submit(rows.trades(), SourcePosition{"feed", std::to_string(count)});
    for (const auto& rejects : {rows.rejects(), receipt.rejects}) {
      for (const Reject& reject : rejects)
        std::cerr << "message " << count << ": " << describe(reject) << '\n';
    }
  }
  std::cout << store.unmatched().size() << " lots open at version " << store.version() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
