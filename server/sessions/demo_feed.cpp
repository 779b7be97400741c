#include "server/sessions/demo_feed.hpp"

#include "server/sessions/demo_market.hpp"

namespace deltamatch {
namespace {

using namespace std::chrono;

constexpr std::size_t kDemoDays = 10;
constexpr int kFillsADay = 60;
constexpr std::array<const char*, 2> kBrokers{"north", "south"};
constexpr std::string_view kEventHeader =
    "action,id,ref,time,account,symbol,currency,side,quantity,price,fee,ratio,to_account,to_symbol,cost_"
    "share\n";

/// The weekdays before today, oldest first.
std::vector<Date> past_days() {
  std::vector<Date> dates;
  for (Date date = floor<days>(system_clock::now()); dates.size() < kDemoDays;) {
    date -= days(1);
    if (weekday(date).iso_encoding() <= 5) dates.insert(dates.begin(), date);
  }
  return dates;
}

/// What else happens on a day, which both sides book alike. `{}` is its date.
std::string_view events_of(std::size_t day) {
  switch (day) {
    case 0:
      return "new,K1,,{0}T15:00:00Z,GROWTH,ACME,USD,buy,400,120,4,,,,\n";
    case 2:
      return "split,E1,,{0}T13:00:00Z,GROWTH,ACME,,,,,,2:1,,,\n";
    case 3:
      return "spinoff,E2,,{0}T13:00:00Z,GROWTH,ACME,,,,,,1:4,,ACMX,0.1\n";
    case 4:
      return "transfer,E3,,{0}T16:00:00Z,GROWTH,ACME,,,200,,,,GROWTH-HEDGE,,\n";
    case 6:
      return "new,K2,,{0}T17:00:00Z,GROWTH,ACME,USD,sell,250,58.4,2.5,,,,\n";
    default:
      return "";
  }
}

class DemoDesk {
 public:
  explicit DemoDesk(Live& live) : live_(live) {}

  void book_the_past() {
    const std::vector<Date> dates = past_days();
    for (std::size_t day = 0; day < dates.size(); ++day) {
      trade_through(day, dates[day]);
      if (day + 4 != dates.size()) continue;
      DeskOrder signing;
      signing.kind = DeskOrder::Kind::kSignOff;
      signing.author = "demo";
      set_day(signing, "date", to_string(dates[day]), {});
      live_.carry_out(signing);
    }
    book(fmt::format("{}amend,A1,K1,,,,,,,,4.8,,,,\nexpire,E4,,{}T21:00:00Z,INCOME,ZZZ,,,,,,,,,\n",
                     kEventHeader, to_string(dates.back())));
    MemoryBytes bytes(marks_);
    live_.keep_prices(true, [&](Prices& prices) { return read_marks(prices, "demo", bytes, reading_); });
  }

  void trade_now() {
    std::string rows(DemoFill::kHeader);
    for (int count = 1 + market_.below(3); count > 0; --count)
      rows += market_.fill(floor<milliseconds>(system_clock::now())).line();
    book(rows);
  }

 private:
  void trade_through(std::size_t day, Date date) {
    std::string ours(DemoFill::kHeader);
    std::array<std::string, 2> theirs{ours, ours};
    std::array<int, 2> faults{};
    for (int count = 0; count < kFillsADay; ++count) {
      const DemoFill fill = market_.fill(date + hours(14) + minutes(30 + 6 * count));
      const std::size_t broker = fill.account.starts_with("GROWTH") ? 0 : 1;
      ours += fill.line();
      const bool is_latest = day + 1 + broker == kDemoDays;
      theirs[broker] += is_latest && count % 3 == 0
                            ? with_fault(fill, 4 * static_cast<int>(broker) + faults[broker]++, ours)
                            : fill.line();
    }
    book(ours);
    const std::string events = fmt::format(fmt::runtime(events_of(day)), to_string(date));
    if (!events.empty()) {
      book(std::string(kEventHeader) + events);
      book(std::string(kEventHeader) + events, kBrokers[0]);
    }
    book(theirs[0], kBrokers[0]);
    // The second broker's last statement has not come.
    if (day + 1 < kDemoDays) book(theirs[1], kBrokers[1]);
    for (std::size_t symbol = 0; symbol < DemoMarket::kSymbols.size(); ++symbol)
      marks_ +=
          fmt::format("{},{},{}e-2\n", to_string(date), DemoMarket::kSymbols[symbol], market_.cents(symbol));
    marks_ += fmt::format("{0},ACME,{1}\n{0},ACMX,{2}\n", to_string(date),
                          day < 2   ? 120 + day
                          : day < 3 ? 61
                                    : 52 + day,
                          22 + day);
  }

  /// The broker's copy of the fill. It may add to ours.
  static std::string with_fault(DemoFill fill, int fault, std::string& ours) {
    if (fault == 0) fill.fee_cents += 150;
    if (fault == 1) fill.account = fill.account == "GROWTH" ? "GROWTH-HEDGE" : "GROWTH";
    if (fault == 2) fill.quantity += 5;
    if (fault == 4) fill.cents *= 10;
    if (fault == 5) fill.buys = !fill.buys;
    if (fault == 6) return "";
    std::string line = fill.line();
    fill.id += "B";
    if (fault == 3) ours += fill.line();
    return line;
  }

  /// With a broker, as its statement.
  void book(const std::string& text, const std::string& broker = {}) {
    MemoryBytes bytes(text);
    Rows run;
    for (RowReader file("demo", bytes, reading_, live_.reading_settings); file.read(run);)
      broker.empty() ? live_.take("demo", {&run, 1}) : live_.take_statement("demo", {&run, 1}, {broker});
    live_.sources.heard_from("demo");
  }

  Live& live_;
  const Reading reading_;
  DemoMarket market_;
  std::string marks_ = "date,symbol,price\n";
};

}  // namespace

void configure_demo(Config& config) {
  config.serve.sessions.clear();
  config.serve.followed.clear();
  config.nats = {};
  config.counterparties = {{{kBrokers[0], {"GROWTH*"}}, {}, ""}, {{kBrokers[1], {"INCOME*"}}, {}, ""}};
  config.reports = {"", {}, {}, {{"GROWTH*", "Growth Fund"}, {"INCOME*", "Income Fund"}}};
}

void run_demo_feed(Live& live) {
  live.sources.set("demo", Sources::State::kUp);
  DemoDesk desk(live);
  desk.book_the_past();
  while (live.stop.sleep_for(seconds(1))) desk.trade_now();
}

}  // namespace deltamatch
