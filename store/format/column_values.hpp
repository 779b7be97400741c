#pragma once

#include <array>
#include <optional>

#include "engine/rows/schema.hpp"
#include "values/codec.hpp"
#include "values/digits.hpp"

/// How a stored column of each type holds one value. `walked_to` is the last time or figure of a column that
/// holds differences, and null in any other.
namespace deltamatch::stored {

enum class Type : std::uint8_t { kText, kWord, kFlag, kInteger, kTime, kDate, kFigure, kWalk, kRatio };

template <class Value>
constexpr Type type_of(bool walks) {
  if (std::is_same_v<Value, std::string_view>) return Type::kText;
  if (std::is_enum_v<Value>) return Type::kWord;
  if (std::is_same_v<Value, bool>) return Type::kFlag;
  if (std::is_same_v<Value, std::int64_t>) return Type::kInteger;
  if (std::is_same_v<Value, std::optional<Time>>) return Type::kTime;
  if (std::is_same_v<Value, std::optional<Date>>) return Type::kDate;
  if (std::is_same_v<Value, std::optional<Ratio>>) return Type::kRatio;
  return walks ? Type::kWalk : Type::kFigure;
}

/// The most that a value takes, besides its text.
constexpr std::size_t kMostValueBytes = 1 + sizeof(Ratio);

/// Times and figures are mostly round, so each is written over the first of these that divides it.
constexpr std::array<std::int64_t, 4> kDivisors{1'000'000'000, 10'000'000, 1000, 1};
constexpr std::uint64_t kAbsent = 0;
constexpr std::uint64_t kInFull = 1;
constexpr std::uint64_t kFirstRound = 2;

/// False if it has to be written in full.
[[gnu::always_inline]] inline bool put_round(char*& out, std::int64_t nanos, std::int64_t* walked_to) {
  constexpr std::int64_t kMost = std::int64_t{1} << 60;
  std::int64_t step = 0;
  const std::int64_t from = walked_to != nullptr ? std::exchange(*walked_to, nanos) : 0;
  if (__builtin_sub_overflow(nanos, from, &step) || step >= kMost || step <= -kMost) return false;
  const auto put_over = [&]<std::size_t Index>(std::integral_constant<std::size_t, Index> /*index*/) {
    if (step % kDivisors[Index] != 0) return false;
    put_varint(out, kFirstRound + (zigzag(exact_quotient<kDivisors[Index]>(step)) << 2 | Index));
    return true;
  };
  return [&]<std::size_t... Indexes>(std::index_sequence<Indexes...>) {
    return (put_over(std::integral_constant<std::size_t, Indexes>()) || ...);
  }
  (std::make_index_sequence<kDivisors.size()>());
}

inline std::int64_t round_value(std::uint64_t code, std::int64_t* walked_to) {
  code -= kFirstRound;
  const std::uint64_t step =
      static_cast<std::uint64_t>(unzigzag(code >> 2)) * static_cast<std::uint64_t>(kDivisors[code & 3]);
  if (walked_to == nullptr) return static_cast<std::int64_t>(step);
  return *walked_to = static_cast<std::int64_t>(static_cast<std::uint64_t>(*walked_to) + step);
}

template <class Value>
Value value_in_full(Decoder& in) {
  const char* bytes = in.take(sizeof(Value)).data();
  return take_bytes<Value>(bytes);
}

template <class Value>
[[gnu::always_inline]] inline void put(char*& out, const Value& value, std::int64_t* walked_to) {
  constexpr Type kType = type_of<Value>(false);
  if constexpr (kType == Type::kText) {
    put_text(out, value);
  } else if constexpr (kType == Type::kWord) {
    put_text(out, kWords<Value>[static_cast<std::size_t>(value)]);
  } else if constexpr (kType == Type::kFlag || kType == Type::kInteger) {
    put_varint(out, kType == Type::kFlag ? value : zigzag(value));
  } else if (!value) {
    put_varint(out, kAbsent);
  } else if constexpr (kType == Type::kDate) {
    put_varint(out, 1 + zigzag(day_number(*value)));
  } else {
    if constexpr (kType == Type::kTime) {
      if (put_round(out, value->time_since_epoch().count(), walked_to)) return;
    } else if constexpr (kType == Type::kFigure) {
      if (const auto nanos = narrow<9>(*value); nanos && put_round(out, *nanos, walked_to)) return;
      if (walked_to != nullptr) *walked_to = 0;
    }
    put_varint(out, kInFull);
    put_bytes(out, *value);
  }
}

template <class Value>
[[gnu::always_inline]] inline void take(Decoder& in, Value& value, std::int64_t* walked_to) {
  constexpr Type kType = type_of<Value>(false);
  const std::uint64_t code = in.next();
  if constexpr (kType == Type::kText) {
    value = in.take(code);
  } else if constexpr (kType == Type::kWord) {
    const auto known = named_by<Value>(in.take(code));
    if (!known) throw StoreError("a stored row has a word that only a later release knows");
    value = *known;
  } else if constexpr (kType == Type::kFlag) {
    value = code != 0;
  } else if constexpr (kType == Type::kInteger) {
    value = unzigzag(code);
  } else if (code == kAbsent) {
    value.reset();
  } else if constexpr (kType == Type::kDate) {
    value = date_from(static_cast<std::int32_t>(unzigzag(code - 1)));
  } else if constexpr (kType == Type::kRatio) {
    value = value_in_full<Ratio>(in);
  } else if constexpr (kType == Type::kTime) {
    value = time_from(code == kInFull ? * walked_to = value_in_full<std::int64_t>(in)
                                      : round_value(code, walked_to));
  } else {
    if (code == kInFull && walked_to != nullptr) *walked_to = 0;
    value = code == kInFull ? value_in_full<Decimal>(in) : widen<9>(round_value(code, walked_to));
  }
}

}  // namespace deltamatch::stored
