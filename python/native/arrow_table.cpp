#include "python/native/arrow_table.hpp"

#include <cerrno>
#include <deque>

namespace deltamatch::bindings {
namespace {

/// A consumer may take a child away and release it apart, so each has its own of these.
template <class Struct, class Content>
struct Exported {
  explicit Exported(Content given = {}) : content(std::move(given)) {}

  static void release(Struct* exported) {
    delete static_cast<Exported*>(exported->private_data);
    exported->release = nullptr;
  }
  Struct& add_child() { return *pointers.emplace_back(&children.emplace_back()); }

  Content content;
  std::deque<ArrowOwned<Struct>> children;
  std::vector<Struct*> pointers;
};

using ExportedSchema = Exported<ArrowSchema, ArrowTable::Field>;
using ExportedArray = Exported<ArrowArray, std::pair<ArrowTable::Column, std::shared_ptr<const void>>>;

void hand_over(std::unique_ptr<ExportedSchema> own, ArrowSchema& schema) {
  schema = {own->content.format.c_str(),
            own->content.name.c_str(),
            nullptr,
            kArrowNullable,
            std::ssize(own->pointers),
            own->pointers.data(),
            nullptr,
            ExportedSchema::release,
            nullptr};
  schema.private_data = own.release();
}

void hand_over(std::unique_ptr<ExportedArray> own, std::size_t rows, std::int64_t buffers,
               ArrowArray& array) {
  ArrowTable::Column& column = own->content.first;
  array = {static_cast<std::int64_t>(rows),
           column.nulls,
           0,
           buffers,
           std::ssize(own->pointers),
           column.buffers.data(),
           own->pointers.data(),
           nullptr,
           ExportedArray::release,
           nullptr};
  array.private_data = own.release();
}

struct TableStream {
  static TableStream& of(ArrowArrayStream* stream) {
    return *static_cast<TableStream*>(stream->private_data);
  }

  static int get_schema(ArrowArrayStream* stream, ArrowSchema* schema) try {
    auto whole = std::make_unique<ExportedSchema>(ArrowTable::Field{"", "+s"});
    for (const ArrowTable::Field& field : of(stream).table.fields)
      hand_over(std::make_unique<ExportedSchema>(field), whole->add_child());
    hand_over(std::move(whole), *schema);
    return 0;
  } catch (const std::bad_alloc&) {
    return ENOMEM;
  }

  static int get_next(ArrowArrayStream* stream, ArrowArray* array) try {
    auto& [table, next] = of(stream);
    *array = {};
    if (next == table.chunks.size()) return 0;
    const ArrowTable::Chunk chunk = std::move(table.chunks[next++]);
    auto whole = std::make_unique<ExportedArray>();
    for (std::size_t at = 0; at < chunk.columns.size(); ++at) {
      hand_over(std::make_unique<ExportedArray>(std::pair(chunk.columns[at], chunk.memory)), chunk.rows,
                table.fields[at].format == "u" ? 3 : 2, whole->add_child());
    }
    hand_over(std::move(whole), chunk.rows, 1, *array);
    return 0;
  } catch (const std::bad_alloc&) {
    return ENOMEM;
  }

  static const char* get_last_error(ArrowArrayStream* /*stream*/) { return nullptr; }
  static void release(ArrowArrayStream* stream) {
    delete &of(stream);
    stream->release = nullptr;
  }

  ArrowTable table;
  std::size_t next = 0;
};

}  // namespace

void export_stream(ArrowTable table, ArrowArrayStream& stream) {
  stream = {TableStream::get_schema, TableStream::get_next, TableStream::get_last_error, TableStream::release,
            new TableStream{std::move(table)}};
}

}  // namespace deltamatch::bindings
