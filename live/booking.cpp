#include <future>

#include "api/internals.hpp"
#include "live/live_writer.hpp"

namespace deltamatch {
namespace {

using OnReject = Booking::OnReject;

constexpr std::size_t kRowsWorthAThread = 200;

void add_own_rejects(std::span<Rows> parts, Receipt& receipt) {
  for (Reject& reject : receipt.rejects) {
    const auto has_line = [&](Rows& rows) {
      const Block& block = block_of(rows);
      return !block.added.empty() && reject.file == block.batch.source() && reject.line >= block.first_line &&
             reject.line - block.first_line >= block.added.front().line &&
             reject.line - block.first_line <= block.added.back().line;
    };
    if (const auto rows = std::ranges::find_if(parts, has_line); rows != parts.end())
      reject.text = rows->text_on(reject.line);
  }
  for (Rows& rows : parts) std::ranges::move(rows.rejects(), std::back_inserter(receipt.rejects));
  std::ranges::stable_sort(receipt.rejects, {}, &Reject::line);
}

void match_and_stage(LiveWriter& live) {
  Core& core = live.store.core();
  core.match();
  std::vector<BreakChange> breaks = live.reconciler.after_batch();
  if (live.has_unstaged())
    live.stage(live.store.commits().back().time, std::move(breaks), live.store.last_rows_journalled());
}

void book_one(LiveWriter& live, Booking& booking, bool is_last) {
  Writer& store = live.store;
  if (booking.time) store.advance_time(*booking.time);
  store.core().policy().has_account = live.has_account ? &live.has_account : nullptr;
  if (!prepare_booking(store.core(), booking)) return;
  const Receipt& receipt = booking.receipt;
  std::vector<Reject> kept = receipt.late_rejects;
  if (booking.on_reject == OnReject::kKeep)
    kept.insert(kept.end(), receipt.rejects.begin(), receipt.rejects.end());
  store.next_author = booking.author;
  store.record(booking.position, std::move(kept));
  if (!is_last || receipt.accepted < kRowsWorthAThread) return match_and_stage(live);

  // Matching a large batch takes about as long as its sync, so the two go side by side.
  const auto outcome = std::make_shared<std::promise<void>>();
  std::future<void> synced = outcome->get_future();
  live.syncer.post([&] { store.sync(); },
                   [outcome](const std::exception_ptr& failure) {
                     failure ? outcome->set_exception(failure) : outcome->set_value();
                   });
  try {
    match_and_stage(live);
  } catch (...) {
    synced.wait();
    throw;
  }
  synced.get();
}

}  // namespace

bool prepare_booking(Core& core, Booking& booking) {
  std::vector<Batch*> parts;
  for (Rows& rows : booking.rows) parts.push_back(&block_of(rows).batch);
  const bool is_all_or_none = booking.on_reject == OnReject::kRefuseAll;
  Receipt& receipt = booking.receipt = core.prepare(parts, is_all_or_none);
  add_own_rejects(booking.rows, receipt);
  for (Rows& rows : booking.rows) std::ranges::copy(rows.warnings(), std::back_inserter(receipt.warnings));
  if (!is_all_or_none || receipt.rejects.empty()) return true;
  core.discard();
  receipt = {core.version(), 0, 0, std::move(receipt.rejects), {}};
  return false;
}

void LiveStore::book(std::span<Booking> batches) {
  writer_->write([&] {
    for (Booking& booking : batches) book_one(*writer_, booking, &booking == &batches.back());
  });
}

void LiveStore::keep_to(std::function<bool(std::string_view)> has_account) {
  writer_->has_account = std::move(has_account);
}

}  // namespace deltamatch
