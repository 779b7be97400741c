#pragma once

#include "server/routes/access.hpp"
#include "server/routes/routes.hpp"
#include "system/threads.hpp"

namespace deltamatch {

/// Finds a request's route, checks its right to it, and has it answered on the threads for its kind of work.
/// Slow queries therefore never hold up a write, and nor does a roll.
class Router {
 public:
  Router(Live& live, const Access& access, Reading reading, Reading statement_reading)
      : live_(live),
        access_(access),
        reading_(std::move(reading)),
        statement_reading_(std::move(statement_reading)) {}

  /// As `HttpService` has them.
  bool admit(Exchange& exchange) const;
  void answer(Exchange& exchange, const Done& done);

 private:
  [[nodiscard]] std::exception_ptr as_refusal(const std::exception_ptr& failure) const;

  Live& live_;
  const Access& access_;
  const Reading reading_;
  const Reading statement_reading_;
  WriteQueue queue_{live_};
  ThreadPool writes_{3};
  ThreadPool reads_{4};
  ThreadPool upkeep_{1};
};

}  // namespace deltamatch
