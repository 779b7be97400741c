// What Python sees of the engine. python/deltamatch/native.pyi describes it, and the package's classes guard
// it with locks.
#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <system_error>

#include "config/rules_file.hpp"
#include "deltamatch/reconcile.hpp"
#include "python/native/answers.hpp"
#include "python/native/frame_table.hpp"
#include "python/native/loading.hpp"
#include "python/native/options.hpp"
#include "python/native/report_request.hpp"
#include "system/output.hpp"
#include "values/text.hpp"

namespace deltamatch::bindings {
namespace {

namespace nb = nanobind;
using Text = const std::string&;
constexpr nb::call_guard<nb::gil_scoped_release> kWithoutGil;
constexpr const char* kStreamCapsule = "arrow_array_stream";

void raise_in_python(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const char* name, const std::exception& error) {
    PyErr_SetString(nb::module_::import_("deltamatch.errors").attr(name).ptr(),
                    legible(error.what()).c_str());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise("InputError", error);
  } catch (const StoreError& error) {
    raise("StoreError", error);
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), legible(error.what())).ptr());
  }
}

/// It runs on the caller's thread, which a producer may need, and which hears Ctrl-C.
std::shared_ptr<const Frame> frame_in(const nb::capsule& capsule) {
  auto* const stream = static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), kStreamCapsule));
  if (stream == nullptr) throw nb::python_error();
  const nb::gil_scoped_release unlocked;
  return std::make_shared<const Frame>(*stream, [] {
    const nb::gil_scoped_acquire locked;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  });
}

nb::capsule capsule_of(const ArrowTable& table, const nb::object& /*requested_schema*/) {
  using Stream = ArrowOwned<ArrowArrayStream>;
  auto stream = std::make_unique<Stream>();
  export_stream(table, *stream);
  return {stream.release(), kStreamCapsule, [](void* owned) noexcept { delete static_cast<Stream*>(owned); }};
}

ArrowTable whole_text(const Table& table) {
  return text_columns(table, Interruption());
}

void bind_inputs(nb::module_& module) {
  nb::class_<Interruption>(module, "Interruption").def(nb::init<>()).def("request", &Interruption::request);
  nb::class_<NamedSource>(module, "Source")
      .def("__init__", [](NamedSource* source, Text path) { new (source) NamedSource{path}; })
      .def("__init__", [](NamedSource* source, Text name, const nb::capsule& stream, bool is_part) {
        new (source) NamedSource{name, frame_in(stream), is_part};
      });
  nb::class_<ReadOptions>(module, "ReadOptions")
      .def(nb::init<>())
      .def_rw("profile", &ReadOptions::profile)
      .def_rw("timezone", &ReadOptions::timezone)
      .def_rw("date_order", &ReadOptions::date_order)
      .def_rw("decimal", &ReadOptions::decimal)
      .def_rw("encoding", &ReadOptions::encoding)
      .def_rw("account", &ReadOptions::account)
      .def_rw("currency", &ReadOptions::currency)
      .def_rw("instruments", &ReadOptions::instruments)
      .def_rw("premium", &ReadOptions::premium)
      .def_rw("sheet", &ReadOptions::sheet)
      .def_rw("table", &ReadOptions::table)
      .def_rw("columns", &ReadOptions::columns);
  nb::class_<Config>(module, "Config")
      .def("__init__", [](Config* self, Text path, Text method, const TextMap& methods,
                          const TextMap& multipliers, const ReadOptions& input, long long threads) {
        new (self) Config(config_with(path, method, methods, multipliers, input, threads));
      });
  nb::class_<ReportRequest>(module, "ReportRequest")
      .def(nb::init<Text, Text, Text, Text, std::vector<std::string>, TextMap, Text, std::vector<NamedSource>,
                    std::vector<NamedSource>, Text>());
}

/// A report that borrows nothing.
struct MadeReport {
  ArrowTable table, warnings;
  std::string start, end;
  std::vector<std::string> missing;
};

void bind_answers(nb::module_& module) {
  nb::class_<ArrowTable>(module, "Columns")
      .def("__arrow_c_stream__", &capsule_of, nb::arg("requested_schema") = nb::none());
  nb::class_<ReplaySummary>(module, "Summary")
      .def_ro("read", &ReplaySummary::read)
      .def_ro("accepted", &ReplaySummary::accepted)
      .def_ro("duplicates", &ReplaySummary::duplicates)
      .def_ro("skipped", &ReplaySummary::skipped)
      .def_ro("notes", &ReplaySummary::notes)
      .def(
          "rejects", [](const ReplaySummary& summary) { return whole_text(rejects_table(summary.rejects)); },
          kWithoutGil)
      .def(
          "warnings",
          [](const ReplaySummary& summary) { return whole_text(warnings_table(summary.warnings)); },
          kWithoutGil);
  nb::class_<Overview>(module, "Overview")
      .def_ro("version", &Overview::version)
      .def_ro("pending", &Overview::pending)
      .def_ro("unmatched_closes", &Overview::unmatched_closes)
      .def(
          "warnings", [](const Overview& left) { return whole_text(warnings_table(left.warnings)); },
          kWithoutGil);
  nb::class_<Reconciliation>(module, "Reconciliation")
      .def_ro("notes", &Reconciliation::notes)
      .def_prop_ro("compared", [](const Reconciliation& found) { return found.rows[0] + found.rows[1]; })
      .def(
          "table",
          [](const Reconciliation& found, Text name, const Interruption& interruption) {
            return text_columns(name == "breaks"  ? breaks_table(found.breaks)
                                : name == "pairs" ? pairs_table(found.pairs)
                                                  : fixes_table(found.breaks),
                                interruption);
          },
          kWithoutGil);
  nb::class_<MadeReport>(module, "Report")
      .def_ro("table", &MadeReport::table)
      .def_ro("warnings", &MadeReport::warnings)
      .def_ro("start", &MadeReport::start)
      .def_ro("end", &MadeReport::end)
      .def_ro("missing", &MadeReport::missing);
}

/// For an engine or a store.
template <class Books>
void bind_writing(nb::class_<Books>& books) {
  books.def(
      "load",
      [](Books& self, const NamedSource& source, const Config& config,
         const std::optional<std::string>& undated, const Interruption& interruption) {
        Reading reading(config.input);
        if (undated) reading.undated = read_date("trade_date", *undated, config.input).value_or(kNoDate);
        Loader loader(self);
        return load(loader, source, reading, config.threads, interruption);
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), kWithoutGil);
  books.def(
      "overview", [](Books& self) { return overview_of(self, 0); }, kWithoutGil);
}

/// For an engine or a snapshot.
template <class Books>
void bind_reading(nb::class_<Books>& books) {
  books.def("version", &Books::version);
  books.def(
      "text",
      [](const Books& self, Text name, Text account, Text symbol, const Interruption& interruption) {
        return text_columns(table_of(self, name, {account, symbol}), interruption);
      },
      kWithoutGil);
  books.def(
      "report",
      [](const Books& self, Text name, const ReportRequest& request, const Config& config,
         const Interruption& interruption) {
        const Report made = name == "pnl" ? pnl_report(self, report_options(request, config))
                                          : gains_report(self, report_options(request, config));
        return MadeReport{text_columns(made.table, interruption), whole_text(warnings_table(made.warnings)),
                          to_string(made.from), to_string(made.to), made.missing};
      },
      kWithoutGil);
  books.def(
      "reconcile",
      [](const Books& self, const Engine& theirs, Text rules_file, Text trade_date, const Config& config) {
        Rules rules = rules_file.empty() ? Rules() : read_rules_file(rules_file);
        if (const auto day = read_date("trade_date", trade_date, config.input))
          rules.first_date = rules.last_date = *day;
        const ReconcileOptions options{.with_pairs = true, .threads = config.threads};
        if constexpr (std::is_same_v<Books, Snapshot>) {
          return reconcile(self.history(), theirs, rules, options);
        } else {
          return reconcile(self, theirs, rules, options);
        }
      },
      kWithoutGil);
}

void bind_books(nb::module_& module) {
  nb::class_<Engine> engine(module, "Engine");
  engine.def("__init__", [](Engine* self, const Config& config) { new (self) Engine(config.settings()); });
  engine.def(
      "matches",
      [](const Engine& self, Text account, Text symbol, bool as_floats, const Config& config,
         const Interruption& interruption) {
        return match_columns(self, {account, symbol}, as_floats, config.threads, interruption);
      },
      kWithoutGil);
  bind_writing(engine);
  bind_reading(engine);

  nb::class_<Store> store(module, "Store");
  store.def(
      "__init__",
      [](Store* self, Text folder, const Config& config, Text author) {
        StoreOptions options = config.store;
        options.author = author;
        new (self) Store(folder, options);
      },
      kWithoutGil);
  store.def("roll", &Store::roll, kWithoutGil).def("notices", &Store::notices);
  // A traceback may keep the object alive, and must not keep its lock. Nothing else may be called after this.
  store.def(
      "close", [](Store& self) { const Store closed(std::move(self)); }, kWithoutGil);
  bind_writing(store);

  nb::class_<Snapshot> snapshot(module, "Snapshot");
  snapshot.def(
      "__init__",
      [](Snapshot* self, Text folder, std::optional<Seq> version, Text as_of, Text until,
         const Config& config) {
        new (self) Snapshot(folder, {version, read_moment("as_of", as_of, config.input),
                                     read_moment("until", until, config.input)});
      },
      nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), kWithoutGil);
  snapshot.def("notices", &Snapshot::notices);
  bind_reading(snapshot);
}

void bind_frames(nb::module_& module) {
  module.def("links", [](const nb::capsule& stream, const Config& config) {
    const auto frame = frame_in(stream);
    const nb::gil_scoped_release unlocked;
    return link_columns(*frame, Reading(config.input), config.settings());
  });
  module.def(
      "write",
      [](const NamedSource& source, Text path, bool as_workbook, const Interruption& interruption) {
        if (!source.frame) throw InputError("only a frame can be written");
        const Table table = table_of(*source.frame, interruption);
        WholeFile file(path);
        as_workbook ? write_workbook(table, source.name, file) : table.write(TableFormat::kCsv, file, 0);
        file.sync();
        file.publish();
      },
      kWithoutGil);
}

}  // namespace
}  // namespace deltamatch::bindings

NB_MODULE(_deltamatch, module) {
  // A call that was interrupted may still hold its objects when Python ends.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(deltamatch::bindings::raise_in_python);
  deltamatch::bindings::bind_inputs(module);
  deltamatch::bindings::bind_answers(module);
  deltamatch::bindings::bind_books(module);
  deltamatch::bindings::bind_frames(module);
}
