#include "python/native/frame.hpp"

#include <algorithm>
#include <system_error>

#include "deltamatch/reading.hpp"
#include "values/text.hpp"

namespace deltamatch::bindings {

Frame::Frame(ArrowArrayStream& source, const std::function<void()>& between_batches) {
  if (source.release == nullptr) throw InputError("the stream has been read already");
  static_cast<ArrowArrayStream&>(stream_) = source;
  source.release = nullptr;
  const auto require = [&](int error) {
    if (error == 0) return;
    const char* message = stream_.get_last_error(&stream_);
    throw InputError(message != nullptr ? legible(message) : std::generic_category().message(error));
  };

  ArrowOwned<ArrowSchema> schema;
  require(stream_.get_schema(&stream_, &schema));
  if (std::string_view(schema.format) != "+s") throw InputError("this is one column, and not a table");
  for (const ArrowSchema* field : std::span(schema.children, static_cast<std::size_t>(schema.n_children))) {
    names_.emplace_back(trim(field->name == nullptr ? "" : field->name));
    types_.push_back(ColumnType::of(*field));
  }
  for (;; between_batches()) {
    ArrowArray& batch = batches_.emplace_back();
    require(stream_.get_next(&stream_, &batch));
    if (batch.release == nullptr) return;
    const auto rows = static_cast<std::size_t>(batch.length);
    if (size_ + rows >= std::size_t{1} << 31)
      throw InputError("it has 2^31 rows or more, which one engine cannot hold: use deltamatch.spark");
    for (std::size_t first = 0; first < rows; first += kRowsPerRun)
      runs_.push_back({&batch, first, std::min(kRowsPerRun, rows - first), size_ + first});
    size_ += rows;
  }
}

std::string Frame::text_of(std::size_t number) const {
  const Run& run = *std::prev(std::ranges::upper_bound(runs_, number, {}, &Run::number));
  std::string text;
  CellRoom room;
  for (std::size_t at = 0; at < names_.size(); ++at)
    text.append(at == 0 ? "" : ",").append(as_csv_cell(column(run, at).text(number - run.number, room)));
  return text;
}

std::string as_csv_cell(std::string_view text) {
  if (text.find_first_of(",;|\t\r\n\"") == std::string_view::npos) return std::string(text);
  std::string cell = "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

}  // namespace deltamatch::bindings
