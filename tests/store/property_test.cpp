#include <set>

#include "deltamatch/snapshot.hpp"
#include "store/format/manifest.hpp"
#include "tests/support/memory_disk.hpp"
#include "tests/support/mirror.hpp"
#include "tests/support/table_lines.hpp"

namespace deltamatch::test {
namespace {

/// A store and the model, taken through the same random rows, with rolls, reopenings and vacuums between.
class Simulation {
 public:
  Simulation(std::uint32_t seed, bool vacuums) : random_(seed), model_(random_.settings), vacuums_(vacuums) {
    past_.emplace(0, model_);
    reopen();
  }

  void step() {
    submit();
    const int event = random_.below(20);
    if (event < 4) take_version(store_->roll());
    if (event == 4 || event == 5) store_->checkpoint();
    if (event == 6 || event == 7) reopen();
    if (event == 8) store_->reload("A");
    if (event > 16 && vacuums_) vacuum();
    REQUIRE((mirror_.rows == by_seq(store_->unmatched())));
    require_as_then(Snapshot("s", {}, &disk_), model_);
    if (random_.below(3) == 0) look_back();
  }

  void finish() {
    CHECK(verify("s", &disk_).notices.empty());
    const auto& [version, then] = any_past();
    restore("s", version, "copy", &disk_);
    CHECK(Store("copy", {.files = &disk_}).version() == version);
    require_as_then(Snapshot("copy", {}, &disk_), then);
  }

  bool forgot_rows = false;

 private:
  void reopen() {
    store_.reset();
    store_.emplace("s", StoreOptions{.method = random_.settings.method,
                                     .account_methods = random_.settings.account_methods,
                                     .retention = std::chrono::days(1),
                                     .clock = [this] { return now_; },
                                     .files = &disk_});
    store_->subscribe([this](const ChangeSet& changes) { mirror_.apply(changes.unmatched); });
  }

  /// The model forgets nothing, so rows that reach for what the store has forgotten are left to other tests.
  [[nodiscard]] bool reaches_forgotten(const TextRow& row) const {
    const auto is_old = [&](const TextRow& one) {
      return (one.hour &&
              (kFirstDay + std::chrono::hours(*one.hour)) <= Time(std::chrono::nanoseconds(floor_.time))) ||
             ((one.hour || one.day) && kFirstDay.time_since_epoch().count() + date_of(one) <= floor_.date);
    };
    return is_old(row) || std::ranges::any_of(model_.trades, [&](const Booked& trade) {
             return (is_old(trade.first) || is_old(trade.now)) &&
                    std::ranges::any_of(trade.names, [&](const std::string& name) {
                      return name == row.id || name == row.ref;
                    });
           });
  }

  void submit() {
    now_ += std::chrono::days(1);
    auto batch = random_.take(1 + static_cast<std::size_t>(random_.below(8)));
    if (forgot_rows)
      std::erase_if(batch, [&](const TextRow& row) {
        return reaches_forgotten(row) || sent_.contains(to_csv({&row, 1}));
      });
    CAPTURE(to_csv(batch));
    Model stepwise = model_;
    require_same_verdicts(store_->submit(to_trades(batch)), model_, batch);
    for (const TextRow& row : batch) {
      stepwise.submit(row);
      past_.emplace(stepwise.version, stepwise);
      sent_.insert(to_csv({&row, 1}));
    }
  }

  void take_version(Seq version) {
    model_.version = version;
    past_.emplace(version, model_);
  }

  void vacuum() {
    const Seq oldest = store_->vacuum().oldest_version;
    take_version(store_->version());
    past_.erase(past_.begin(), past_.find(oldest));
    floor_ = read_manifest(disk_, "s").value().floor;
    forgot_rows = oldest > 0;
    if (forgot_rows)
      CHECK_THROWS_WITH(Snapshot("s", {.version = oldest - 1}, &disk_), doctest::Contains("was vacuumed"));
  }

  const std::pair<const Seq, Model>& any_past() {
    return *std::next(past_.begin(), random_.below(static_cast<int>(past_.size())));
  }

  void look_back() {
    auto [version, then] = any_past();
    CAPTURE(version);
    When when{.version = version};
    const int hour = 48 + random_.below(200);
    if (const Time until = kFirstDay + std::chrono::hours(hour);
        random_.below(2) == 0 && until.time_since_epoch().count() >= floor_.time) {
      when.until = until;
      std::erase_if(then.trades, [&](const Booked& trade) { return trade.now.hour > hour; });
    }
    const Snapshot snapshot("s", when, &disk_);
    require_as_then(snapshot, then, !when.until);
  }

  void require_as_then(const Snapshot& snapshot, const Model& then, bool whole = true) const {
    Tables expected = then.tables();
    const Tables got = tables_of(snapshot);
    // Matches from before the floor are gone, and those that are left are the model's.
    if (forgot_rows && std::ranges::all_of(got.matches, [&](const std::string& match) {
          return std::ranges::count(expected.matches, match) > 0;
        })) {
      expected.matches = got.matches;
    }
    require_same(got, expected);
    if (whole) REQUIRE(sorted_seqs(snapshot.pending()) == then.pending());
    if (whole && !forgot_rows) REQUIRE(snapshot.daily().size() == then.accepted);
  }

  RandomRows random_;
  Model model_;
  bool vacuums_;
  std::map<Seq, Model> past_;
  std::set<std::string> sent_;
  MemoryDisk disk_;
  Time now_ = kFirstDay + std::chrono::days(100);
  Horizon floor_;
  Mirror mirror_;
  std::optional<Store> store_;
};

TEST_SUITE("store") {
  TEST_CASE("through rolls, reopenings and vacuums, every version equals the model") {
    int forgetful = 0;
    for (std::uint32_t seed = 1; seed <= DELTAMATCH_SEEDS / 2; ++seed) {
      CAPTURE(seed);
      Simulation simulation(seed, seed % 2 == 0);
      for (int step = 0; step < 45; ++step) simulation.step();
      simulation.finish();
      forgetful += static_cast<int>(simulation.forgot_rows);
    }
    CHECK(forgetful > DELTAMATCH_SEEDS / 24);
  }
}

}  // namespace
}  // namespace deltamatch::test
