// Loads a file, subscribes, and books one more trade: embed examples/day.csv
#include <iostream>

#include "deltamatch/engine.hpp"
#include "deltamatch/replay.hpp"

int main(int argc, char** argv) try {
  using namespace deltamatch;
  using namespace std::chrono;

  Engine engine({.method = Method::kFifo});
  replay(engine, {argv + 1, argv + argc});

  engine.subscribe([](const ChangeSet& changes) {
    for (const Change& change : changes.unmatched) {
      std::cout << "version " << changes.version << ": row " << change.seq << " has "
                << (change.after ? change.after->quantity.value_or(0) : Decimal()) << " left\n";
    }
  });
  const Receipt receipt = engine.submit({.id = "t6",
                                         .time = sys_days(2026y / March / 2) + 16h,
                                         .account = "DESK",
                                         .symbol = "AAPL",
                                         .side = Side::kSell,
                                         .quantity = 10,
                                         .price = Decimal("190.10")});
  for (const Reject& reject : receipt.rejects) std::cerr << to_string(reject) << '\n';

  for (const Position& position : engine.positions()) {
    std::cout << position.symbol << ' ' << position.quantity << ", realised " << position.realized_pnl
              << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
