#include "server/state/metrics.hpp"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <mutex>

namespace deltamatch {

struct Metrics::Families {
  using Counters = prometheus::Family<prometheus::Counter>;

  Counters& counters(const std::string& name, const std::string& help) {
    return prometheus::BuildCounter().Name("deltamatch_" + name).Help(help).Register(registry);
  }

  std::mutex showing;
  prometheus::Registry registry;
  Counters& rows = counters("rows_total", "Rows received, by source and by what became of them");
  Counters& replies = counters("http_replies_total", "Replies, by status");
  // Break a counter by its labels costs more than booking a trade, so the two that every request moves are
  // held.
  prometheus::Counter& accepted_by_http = rows.Add({{"source", "http"}, {"outcome", "accepted"}});
  prometheus::Counter& replies_ok = replies.Add({{"status", "200"}});
  prometheus::Counter& reloads =
      counters("reloads_total", "Books matched again from an earlier state").Add({});
  prometheus::Histogram& commits =
      prometheus::BuildHistogram()
          .Name("deltamatch_commit_seconds")
          .Help("From a batch being read to its being on disk and published")
          .Register(registry)
          .Add({}, prometheus::Histogram::BucketBoundaries{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005,
                                                           0.01, 0.025, 0.1, 0.5, 2.5});
};

Metrics::Metrics() : families_(std::make_unique<Families>()) {}
Metrics::~Metrics() = default;

void Metrics::count_rows(const std::string& source, const Receipt& receipt, std::uint64_t skipped) {
  const auto count = [&](const char* outcome, std::uint64_t rows) {
    if (rows > 0)
      families_->rows.Add({{"source", source}, {"outcome", outcome}}).Increment(static_cast<double>(rows));
  };
  source == "http" ? families_->accepted_by_http.Increment(static_cast<double>(receipt.accepted))
                   : count("accepted", receipt.accepted);
  count("duplicate", receipt.duplicates);
  count("rejected", receipt.rejects.size());
  count("skipped", skipped);
}

void Metrics::count_reply(unsigned status) {
  (status == 200 ? families_->replies_ok : families_->replies.Add({{"status", std::to_string(status)}}))
      .Increment();
}

void Metrics::show_reloads(std::uint64_t books) {
  const std::lock_guard lock(families_->showing);
  families_->reloads.Increment(static_cast<double>(books) - families_->reloads.Value());
}

void Metrics::observe_commit(Clock::duration time) {
  families_->commits.Observe(std::chrono::duration<double>(time).count());
}

std::string Metrics::text(const std::vector<Gauge>& gauges) const {
  prometheus::Registry now;
  for (const Gauge& gauge : gauges) {
    prometheus::BuildGauge()
        .Name("deltamatch_" + gauge.name)
        .Help(gauge.help)
        .Register(now)
        .Add(gauge.source.empty() ? prometheus::Labels() : prometheus::Labels{{"source", gauge.source}})
        .Set(gauge.value);
  }
  const prometheus::TextSerializer serializer;
  return serializer.Serialize(families_->registry.Collect()) + serializer.Serialize(now.Collect());
}

}  // namespace deltamatch
