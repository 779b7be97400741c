#include "server/routes/table_reply.hpp"

#include <boost/json/value_from.hpp>

namespace deltamatch {

When when_of(const Call& call) {
  const ReadOptions options{.timezone = call.text("timezone")};
  const When when{call.number("version"), read_moment("as_of", call.text("as_of"), options),
                  read_moment("until", call.text("until"), options)};
  if (when.version && when.as_of) throw HttpError(400, "give version or as_of, not both");
  return when;
}

const char* TableForm::content_type() const {
  return format == TableFormat::kCsv       ? kCsvType
         : format == TableFormat::kAligned ? "text/plain; charset=utf-8"
         : format == TableFormat::kWorkbook
             ? "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
             : kJsonType;
}

TableForm form_named(const Call& call) {
  const std::string_view name = call.choice("format", {"json", "csv", "table", "array", "xlsx"});
  return {name == "csv"     ? TableFormat::kCsv
          : name == "table" ? TableFormat::kAligned
          : name == "xlsx"  ? TableFormat::kWorkbook
                            : TableFormat::kJson,
          name == "json"};
}

TableForm form_asked(const Call& call) {
  const TableForm form = form_named(call);
  if (!call.text("format").empty()) return form;
  const double as_csv = call.exchange.quality_of("text/csv").value_or(0);
  const std::optional<double> as_json = call.exchange.quality_of(kJsonType);
  if (as_json == 0 && as_csv == 0) throw HttpError(406, "a table comes as application/json or text/csv");
  const bool names_csv = call.exchange.headers.value("accept").find("text/csv") != std::string_view::npos;
  const bool is_csv = as_csv > as_json.value_or(0) || (names_csv && as_csv > 0 && as_csv == as_json);
  return is_csv ? TableForm{TableFormat::kCsv, false} : form;
}

void reply_with_rows(const Call& call, TableForm form, const TableAt& found, json::object members,
                     WriteRows write) {
  auto body = call.new_spool();
  if (form.is_object) {
    json::object all =
        call.reply_object({{"version", found.version}, {"columns", json::value_from(found.table.columns())}});
    for (auto& member : members) all.emplace(member.key(), std::move(member.value()));
    body->write(open_at(all, "rows"));
  }
  const std::string cursor = write(*body);
  Headers& headers = call.exchange.out.headers;
  headers["deltamatch-version"] = std::to_string(found.version);
  if (found.vacuumed_until) headers["deltamatch-vacuumed-until"] = to_string(*found.vacuumed_until);
  if (!cursor.empty()) headers["deltamatch-cursor"] = cursor;
  if (form.is_object) body->write(",\"cursor\":" + (cursor.empty() ? "null" : '"' + cursor + '"') + "}\n");
  call.exchange.reply(form.content_type(), std::move(body));
}

void reply_with_table(const Call& call, TableForm form, const TableAt& found, json::object members) {
  reply_with_rows(call, form, found, std::move(members), [&](Output& out) {
    found.table.write(form.format, out);
    return std::string();
  });
}

}  // namespace deltamatch
