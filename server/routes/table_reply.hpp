#pragma once

#include "server/routes/call.hpp"

/// What the routes that answer with a table share.
namespace deltamatch {

When when_of(const Call& call);

/// How a table is to be sent. `is_object` is JSON with the rows as one of its members.
struct TableForm {
  TableFormat format;
  bool is_object;

  [[nodiscard]] const char* content_type() const;
};
/// By the parameter `format` alone.
TableForm form_named(const Call& call);
/// `format` decides. Without it the reply is JSON, unless `Accept` names CSV and wants it no less, or refuses
/// JSON.
TableForm form_asked(const Call& call);

/// Writes the rows that a reply has, and returns the cursor of those that follow, or empty text.
using WriteRows = absl::FunctionRef<std::string(Output&)>;
/// The reply is made at once, and sent after. An object has `members` too.
void reply_with_rows(const Call& call, TableForm form, const TableAt& found, json::object members,
                     WriteRows write);
void reply_with_table(const Call& call, TableForm form, const TableAt& found, json::object members = {});

}  // namespace deltamatch
